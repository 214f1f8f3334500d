// Connects the host's session events and its shutdown to the addon.

import { setTimeout as delay } from 'node:timers/promises'
import { Follower } from './follower.js'
import { isHeadless, servesWeb } from './services.js'

/** @import { Agent, Context, Session } from './host.js' */
/** @import { Guard } from './guard.js' */
/** @import { CaptureManager } from './native/binding.cjs' */

/** @type {NodeJS.Signals[]} */
const SIGNALS = ['SIGINT', 'SIGTERM']
/** Of the five seconds that dsh gives all of its plugins to stop. */
const CLOSING_EVENTS_WAIT_MS = 2500
const EXIT_LISTENER = Symbol.for('dsh-inquest.exit')

/**
 * The exit listener has to outlive the plugin's disposal, so a reloaded plugin replaces its predecessor's.
 * @param {() => unknown} listener
 */
export function onProcessExit(listener) {
  for (const earlier of process.listeners('exit')) if (EXIT_LISTENER in earlier) process.off('exit', earlier)
  process.on('exit', Object.assign(listener, { [EXIT_LISTENER]: true }))
}

/**
 * @param {Context} ctx
 * @returns {Session | undefined}
 */
export function firstRoot(ctx) {
  return ctx
    .get('sessions')
    .list()
    .find((/** @type {Session} */ session) => session.header.origin !== 'subagent')
}

/**
 * @param {Context} ctx
 * @param {CaptureManager} manager
 * @param {Guard} guard
 */
export function capture(ctx, manager, guard) {
  const follower = new Follower(ctx, manager)
  /** @type {WeakMap<Session, Agent>} */
  const agents = new WeakMap()
  let signalled = false
  let hasTask = false
  let isWeb = servesWeb(ctx)
  const runsOneTask = isHeadless(ctx)

  ctx.inject(
    ['headlessStartup'],
    guard('removing the earlier reports', () => {
      hasTask = true
      manager.expectRun(process.cwd())
    }),
  )
  ctx.on(
    'session/created',
    guard('following a session', (session) => {
      isWeb = servesWeb(ctx)
      follower.created(session)
    }),
  )
  ctx.on(
    'session/event',
    guard('capturing an event', (session, event) => follower.event(session, event)),
  )
  ctx.on(
    'session/flush',
    guard('flushing', (session) => follower.flush(session)),
  )
  ctx.on(
    'session/disposed',
    guard('closing a session', (session) => follower.disposed(session, signalled)),
  )
  ctx.on(
    'agent/created',
    guard('noting an agent', ({ agent }) => void agents.set(agent.session, agent)),
  )
  // After a config reload, live sessions are not announced again.
  const first = firstRoot(ctx)
  if (first) follower.found(first)

  ctx.effect(() => {
    const note = () => {
      signalled = true
    }
    // A listener of ours alone would keep the signal from ending the process.
    const handled = SIGNALS.filter((signal) => process.listenerCount(signal) > 0)
    for (const signal of handled) process.prependListener(signal, note)
    return guard('writing the last reports', async () => {
      if (signalled) {
        // The host has removed our listeners, and closes open turns only now. Those events never reach its log.
        const idle = Promise.allSettled(follower.busySessions().map((session) => agents.get(session)?.whenIdle()))
        await Promise.race([idle, delay(CLOSING_EVENTS_WAIT_MS, undefined, { ref: false })])
      }
      await follower.drain(signalled)
      await manager.close(signalled)
      for (const signal of handled) process.off(signal, note)
    })
  })

  // An exit code that is set any earlier is overwritten by the host.
  onProcessExit(
    guard('setting the exit code', () => {
      // With `--help` there is no task, and after a failed boot the host's own code stands.
      const wasMeantToRun = signalled ? runsOneTask : hasTask && !process.exitCode
      if (wasMeantToRun) manager.endRun(process.cwd(), signalled)
      const code = manager.closeAtExit(signalled, isWeb)
      if (code !== null) process.exitCode = code
    }),
  )
  return follower
}
