// Holds a tool call while the addon looks at the workspace.

import { servesWeb } from './services.js'

/** @import { Context, Execution, Session } from './host.js' */
/** @import { Guard } from './guard.js' */
/** @import { Parts } from './plugin.js' */

/**
 * @param {Context} ctx
 * @param {Parts} parts
 * @param {Guard} guard
 */
export function watchWorkspace(ctx, { manager, follower }, guard) {
  /** @type {WeakSet<Session>} Those whose first look is over, so that only a command can need another. */
  const underway = new WeakSet()

  /**
   * @param {Execution} call
   * @returns {Promise<number | undefined>} The session's handle, if the call runs a check.
   */
  async function lookBefore({ agent, callId, arguments: input }) {
    if (!agent || !manager.watches(servesWeb(ctx))) return undefined
    const command = typeof input?.command === 'string' ? input.command : undefined
    if (command === undefined && underway.has(agent.session)) return undefined
    const handle = follower.currentHandle(agent.session) ?? (await follower.handleOf(agent.session))
    const hasLooked = await manager.beforeCall(handle, callId, command)
    underway.add(agent.session)
    return hasLooked ? handle : undefined
  }

  const before = guard('looking at the workspace', lookBefore)
  const after = guard('looking at the workspace', (/** @type {number} */ handle) => manager.afterCheck(handle))
  ctx.on('tools/execute', async (/** @type {Execution} */ call, /** @type {() => Promise<unknown>} */ next) => {
    const handle = await before(call)
    try {
      return await next()
    } finally {
      if (typeof handle === 'number') await after(handle)
    }
  })
}
