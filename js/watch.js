// Holds a tool call, or an agent that is about to stop, while the addon looks at the workspace and has its commands run.

import { servesWeb } from './services.js'
import { runJob } from './shell.js'

/** @import { Agent, Context, Execution, Session } from './host.js' */
/** @import { Guard } from './guard.js' */
/** @import { Parts } from './plugin.js' */

/** @typedef {{ handle: number, ticket: string }} Held */

/**
 * @param {Context} ctx
 * @param {Parts} parts
 * @param {Guard} guard
 * @returns {(agent: Agent, signal?: AbortSignal) => Promise<unknown>} Makes our runs at a stop.
 */
export function watchWorkspace(ctx, { manager, follower }, guard) {
  const disposal = new AbortController()
  ctx.effect(() => () => disposal.abort())
  /** @type {Map<string | undefined, Promise<unknown>>} By workspace, since no call may start there during a run of ours. */
  const queues = new Map()

  /**
   * @template T
   * @param {Session} session
   * @param {() => Promise<T>} work
   */
  function inTurn({ header: { cwd } }, work) {
    const done = (queues.get(cwd) ?? Promise.resolve()).then(work)
    const forget = () => void (queues.get(cwd) === queue && queues.delete(cwd))
    /** @type {Promise<unknown>} */
    const queue = done.then(forget, forget)
    queues.set(cwd, queue)
    return done
  }

  /**
   * @param {Session} session
   * @param {{ handle: number, ticket?: string }} occasion
   * @param {AbortSignal} [cancel]
   */
  async function makeRuns(session, { handle, ticket }, cancel) {
    const signal = AbortSignal.any(cancel ? [cancel, disposal.signal] : [disposal.signal])
    while (!signal.aborted) {
      const job = await manager.nextJob(handle, ticket)
      if (!job) return
      follower.noteOwnRun()
      await manager.endJob(handle, JSON.stringify(await runJob(ctx, session, JSON.parse(job), signal)))
    }
  }

  /**
   * @param {Execution} call
   * @returns {Promise<Held | undefined>}
   */
  async function hold({ agent, callId, name, arguments: input, signal }) {
    if (!agent || !manager.watches(servesWeb(ctx))) return undefined
    const { session } = agent
    const handle = follower.currentHandle(session) ?? (await follower.handleOf(session))
    const look = async () => {
      const command = typeof input?.command === 'string' ? input.command : undefined
      const ticket = await manager.beforeCall(handle, callId, name, command)
      if (ticket && manager.verifies()) await makeRuns(session, { handle, ticket }, signal)
      return ticket ? { handle, ticket } : undefined
    }
    return manager.verifies() ? inTurn(session, look) : look()
  }

  const before = guard('looking at the workspace', hold)
  const after = guard('looking at the workspace', (/** @type {Held} */ held) =>
    manager.afterCall(held.handle, held.ticket),
  )
  const around = async (/** @type {Execution} */ call, /** @type {() => Promise<unknown>} */ next) => {
    const held = /** @type {Held | undefined} */ (await before(call))
    try {
      return await next()
    } finally {
      if (held) await after(held)
    }
  }
  // Ahead of the host's own listeners, so that our runs do not use up a tool's time limit.
  ctx.on('tools/execute', around, { prepend: true })
  return async ({ session }, signal) => {
    const handle = await follower.handleOf(session)
    return inTurn(session, () => makeRuns(session, { handle }, signal))
  }
}
