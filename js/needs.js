// A host that has renamed a hook says nothing: it only never calls it. This notices, from the events that follow each hook.

import { history } from './follower.js'

/** @import { Context, Session } from './host.js' */
/** @import { Guard } from './guard.js' */
/** @import { Parts } from './plugin.js' */

/**
 * @param {Context} ctx
 * @param {Parts} parts
 * @param {Guard} guard
 */
export function noticeMissingHooks(ctx, { manager, follower }, guard) {
  /** @type {Set<string>} */
  const called = new Set()
  /** @type {WeakSet<Session>} Those with a step that began after we were loaded. */
  const seenWhole = new WeakSet()
  ctx.on('tools/execute', (/** @type {unknown} */ _call, /** @type {() => unknown} */ next) => {
    called.add('tools/execute')
    return next()
  })
  ctx.on('agent/turn-stopping', () => void called.add('agent/turn-stopping'))

  /**
   * @param {Session} session
   * @param {{ type: string, data?: any }} event
   * @returns {string | undefined} What the host should have given by now.
   */
  const missingBy = (session, { type, data }) => {
    if (type === 'step/start' && !seenWhole.has(session) && !history(session)) return 'snapshotEvents'
    if (!seenWhole.has(session)) return undefined
    // A call that is refused never gets as far as the hook.
    const hasRun =
      type === 'tool/result' && !(data?.error || data?.message?.isError || data?.message?.content?.[0]?.isError)
    if (hasRun && !called.has('tools/execute')) return 'tools/execute'
    const hasStopped = type === 'turn/end' && data?.reason?.kind === 'completed'
    return hasStopped && !called.has('agent/turn-stopping') ? 'agent/turn-stopping' : undefined
  }
  /** @type {(session: Session, event: { type: string }) => void} */
  const onEvent = (session, event) => {
    const name = missingBy(session, event)
    const handle = name && follower.currentHandle(session)
    if (name && typeof handle === 'number') manager.noteMissing(handle, name)
    if (event.type === 'step/start') seenWhole.add(session)
  }
  // Before the listener that captures, since a turn's end writes the reports.
  ctx.on('session/event', guard('checking the host', onEvent), { prepend: true })
}
