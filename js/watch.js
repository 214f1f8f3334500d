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

  const before = guard(
    'looking at the workspace',
    async (/** @type {Session} */ session, /** @type {string} */ id, /** @type {string | undefined} */ command) => {
      const handle = follower.currentHandle(session) ?? (await follower.handleOf(session))
      const hasLooked = await manager.beforeCall(handle, id, command)
      underway.add(session)
      return hasLooked ? () => manager.afterCheck(handle) : undefined
    },
  )

  /** @param {Execution} call */
  const prepare = ({ agent, callId, arguments: input }) => {
    if (!agent || !manager.watches(servesWeb(ctx))) return undefined
    const command = typeof input?.command === 'string' ? input.command : undefined
    const needsNothing = command === undefined && underway.has(agent.session)
    return needsNothing ? undefined : before(agent.session, callId, command)
  }

  const prepareGuarded = guard('looking at the workspace', prepare)
  ctx.on('tools/execute', async (/** @type {Execution} */ call, /** @type {() => Promise<unknown>} */ next) => {
    const after = await prepareGuarded(call)
    try {
      return await next()
    } finally {
      if (typeof after === 'function') await guard('looking at the workspace', () => after())()
    }
  })
}
