// The server half of the Inquest tab. It goes through the host's guarded connection, since a plain route would answer any origin.

import { messageOf } from './guard.js'
import { languagePreference, sessionsRoot } from './services.js'

/** @import { Context } from './host.js' */
/** @import { Parts } from './plugin.js' */

/** @typedef {{ sessionId?: unknown, version?: unknown, language?: unknown } | null | undefined} Question */

/**
 * @param {Context} ctx
 * @param {Parts} parts
 */
export function serveTab(ctx, { manager, follower, auditor }) {
  /** @param {Question} question */
  const page = async (question) => {
    const sessionId = String(question?.sessionId)
    const ofBrowser = typeof question?.language === 'string' ? question.language : undefined
    const preference = languagePreference(ctx) ?? ofBrowser
    const live = ctx.get('sessions').get(sessionId)
    const version = `${preference} ${live ? follower.progressOf(live) : 'stored'}`
    const notice = manager.gateNotice(sessionId, sessionsRoot(ctx), preference)
    const always = notice ? { version, notice } : { version }
    if (version === question?.version) return always
    return { ...always, html: await auditor(manager.auditRequestOfPage(preference), { id: sessionId }) }
  }
  /** @param {Question} question */
  const answer = (question) =>
    page(question).then(
      (value) => ({ ok: true, value }),
      (error) => ({ ok: false, error: { code: 'internal', message: messageOf(error), details: {} } }),
    )
  ctx.effect(() => listen(ctx.get('connection'), answer))
}

/**
 * From dsh 0.1.5 a plugin cannot have an RPC channel, and 0.1.0 has no fetch routes.
 * @param {any} connection
 * @param {(question: Question) => Promise<object>} answer
 * @returns {() => unknown}
 */
function listen(connection, answer) {
  if (!connection.fetch) {
    const handle = (/** @type {string} */ _endpoint, /** @type {Question} */ question) => answer(question)
    return connection.rpc.handle('/inquest', handle, { authority: 'loopback' })
  }
  /** @param {Request} request */
  const respond = async (request) => {
    /** @type {any} */
    const call = await request.json().catch(() => undefined)
    if (typeof call?.rpcId !== 'string') return new Response('expected an RPC call as JSON', { status: 400 })
    return Response.json({ type: 'server-response', rpcId: call.rpcId, result: await answer(call.payload) })
  }
  const route = { path: '/api/inquest/page', methods: ['POST'], requestBody: 'buffered', fetch: respond }
  return connection.fetch.register(route)
}
