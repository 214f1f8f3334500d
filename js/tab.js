// The server half of the Inquest tab. It uses the host's guarded RPC, since a plain route would answer any origin.

import { messageOf } from './guard.js'
import { languagePreference } from './services.js'

/** @import { Context } from './host.js' */
/** @import { Parts } from './plugin.js' */

/**
 * @param {Context} ctx
 * @param {Parts} parts
 */
export function serveTab(ctx, { manager, follower, auditor }) {
  /**
   * @param {string} sessionId
   * @param {unknown} shownVersion
   */
  const page = async (sessionId, shownVersion) => {
    const preference = languagePreference(ctx)
    const live = ctx.get('sessions').get(sessionId)
    const version = `${preference} ${live ? follower.progressOf(live) : 'stored'}`
    if (version === shownVersion) return { version }
    return { version, html: await auditor(manager.auditRequestOfPage(preference), { id: sessionId }) }
  }
  /**
   * @param {string} _endpoint
   * @param {{ sessionId?: unknown, version?: unknown } | undefined} payload
   */
  const answer = (_endpoint, payload) =>
    page(String(payload?.sessionId), payload?.version).then(
      (value) => ({ ok: true, value }),
      (error) => ({ ok: false, error: { code: 'internal', message: messageOf(error), details: {} } }),
    )
  ctx.effect(() => ctx.get('connection').rpc.handle('/inquest', answer, { authority: 'loopback' }))
}
