// Holds a tool call, or an agent that is about to stop, while the addon looks at the workspace and has its commands run.

import { createRelay } from './relay.js'
import { sendBack } from './send-back.js'
import { servesWeb } from './services.js'
import { runJob } from './shell.js'

/** @import { Agent, Context, Execution, Session } from './host.js' */
/** @import { Guard } from './guard.js' */
/** @import { Parts } from './plugin.js' */

/** One queue for each workspace, since no call may start there during a run of ours. */
function createQueues() {
  /** @type {Map<string | undefined, Promise<unknown>>} */
  const queues = new Map()
  /**
   * A session that is cancelled leaves the queue at once, and does not wait for another's tests.
   * @template T
   * @param {Session} session
   * @param {AbortSignal} signal
   * @param {() => Promise<T>} work
   * @returns {Promise<T | undefined>}
   */
  return ({ header: { cwd } }, signal, work) =>
    new Promise((resolve, reject) => {
      const leave = () => resolve(undefined)
      if (signal.aborted) return leave()
      signal.addEventListener('abort', leave)
      const start = async () => {
        signal.removeEventListener('abort', leave)
        if (!signal.aborted) await work().then(resolve, reject)
        if (queues.get(cwd) === queue) queues.delete(cwd)
      }
      /** @type {Promise<unknown>} */
      const queue = (queues.get(cwd) ?? Promise.resolve()).then(start)
      queues.set(cwd, queue)
    })
}

/**
 * @param {Context} ctx
 * @param {Parts} parts
 * @param {Guard} guard
 */
export function watchWorkspace(ctx, parts, guard) {
  const { manager, follower } = parts
  const relay = createRelay(ctx)
  const inQueue = createQueues()
  /** @param {AbortSignal} [cancel] */
  const orDisposal = (cancel) => AbortSignal.any(cancel ? [cancel, relay.disposal] : [relay.disposal])

  /**
   * @param {Session} session
   * @param {number} handle
   * @param {'stop' | 'review' | { start: object }} occasion
   * @param {AbortSignal} signal
   */
  async function makeRuns(session, handle, occasion, signal) {
    while (!signal.aborted) {
      const job = await manager.nextJob(handle, JSON.stringify(occasion))
      if (!job) return
      follower.noteChangeWithoutEvent()
      await manager.endJob(handle, JSON.stringify(await runJob(ctx, session, JSON.parse(job), signal)))
    }
  }

  /**
   * @param {Execution & { agent: Agent }} call
   * @returns {Promise<(() => Promise<unknown>) | undefined>} What to do once the call has ended.
   */
  async function hold({ agent: { session }, callId, name, arguments: input, signal: cancel }) {
    if (!follower.isJudged(session)) return undefined
    const handle = follower.currentHandle(session) ?? (await follower.handleOf(session))
    const [command, signal] = [typeof input?.command === 'string' ? input.command : undefined, orDisposal(cancel)]
    const look = async () => {
      const ticket = await manager.beforeCall(handle, callId, name, command)
      if (!ticket) return undefined
      const { call, verifies } = JSON.parse(ticket)
      if (verifies) await makeRuns(session, handle, { start: call }, signal)
      return () => manager.afterCall(handle, JSON.stringify(call))
    }
    // In a job even a call that only reads may be the first, and bring our runs with it.
    return servesWeb(ctx) && !manager.mayWrite(name, command) ? look() : inQueue(session, signal, look)
  }

  /** @param {{ agent: Agent, signal?: AbortSignal }} stopping */
  async function stop({ agent, signal: cancel }) {
    const { session } = agent
    if (session.header.origin === 'subagent' || !follower.isJudged(session)) return
    const [handle, signal] = [await follower.handleOf(session), orDisposal(cancel)]
    const hasRuns = await manager.beforeStop(handle)
    if (hasRuns) await inQueue(session, signal, () => makeRuns(session, handle, 'stop', signal))
    if (signal.aborted || (await sendBack(ctx, parts, agent, signal))) return
    if (hasRuns) await inQueue(session, signal, () => makeRuns(session, handle, 'review', signal))
  }

  const before = guard('looking at the workspace', relay.lasting('hold', hold))
  const after = guard('looking at the workspace', (/** @type {() => unknown} */ look) => look())
  const around = async (/** @type {Execution} */ call, /** @type {() => Promise<unknown>} */ next) => {
    const { agent } = call
    const lookAfter = /** @type {(() => unknown) | undefined} */ (agent && (await before({ ...call, agent })))
    try {
      return await next()
    } finally {
      if (lookAfter) await after(lookAfter)
    }
  }
  // Ahead of the host's own listeners, so that our runs do not use up a tool's time limit.
  ctx.on('tools/execute', around, { prepend: true })
  ctx.on('agent/turn-stopping', guard('sending the agent back', relay.lasting('stop', stop)))
}
