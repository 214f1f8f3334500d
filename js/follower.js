import { Deltas } from './deltas.js'
import { servesWeb, sessionsRoot } from './services.js'

/** @import { Context, Session, SessionEvent } from './host.js' */
/** @import { CaptureManager } from './native/binding.cjs' */

/**
 * @typedef {object} Followed
 * @property {Session} session
 * @property {number} handle
 * @property {Followed | undefined} root For a subagent.
 * @property {number} next The seq of the first event that has not been taken.
 * @property {number} liveFrom The seq of the first event that the host told us of. Those before it are the past.
 * @property {Deltas} deltas Taken, and not yet with the addon.
 * @property {boolean} busy Whether a turn is open.
 * @property {Promise<void> | undefined} catchingUp
 */

/** How long one slice of a session's past may hold the event loop. */
const SLICE_MS = 2

/** @param {Session} session */
export const history = (session) => session.snapshotEvents?.() ?? session.events

/**
 * Forwards each session's events to the addon, each once and in order, whenever we first see the session.
 * The addon decides who is let go, and what becomes of the files.
 */
export class Follower {
  /** @type {Map<string, Followed>} */
  #followed = new Map()
  /** @type {WeakSet<Session>} Sessions whose agent has asked for files of its own. */
  #pinned = new WeakSet()
  /** @type {WeakMap<Session, boolean>} As of the start of its last turn. */
  #hasOwnGate = new WeakMap()
  #changesWithoutEvent = 0
  /** @type {Promise<unknown> | undefined} */
  #writing
  #ctx
  #manager

  /**
   * @param {Context} ctx
   * @param {CaptureManager} manager
   */
  constructor(ctx, manager) {
    this.#ctx = ctx
    this.#manager = manager
  }

  /** @param {Session} session */
  created(session) {
    if (this.#isWanted(session)) this.#follow(session, { isAnnounced: true })
  }

  /** @param {Session} session One that was there before we looked. */
  found(session) {
    if (!this.#find(session) && this.#isWanted(session)) this.#follow(session)
  }

  /**
   * @param {Session} session
   * @param {SessionEvent} event
   */
  event(session, event) {
    if (event.type === 'turn/start') this.#hasOwnGate.delete(session)
    const followed =
      this.#find(session) ?? (this.#isWanted(session) ? this.#follow(session, { current: event }) : undefined)
    if (!followed) return
    followed.liveFrom = Math.min(followed.liveFrom, event.seq)
    if (followed.catchingUp || event.seq < followed.next) return
    if (event.seq > followed.next && history(session)) this.#catchUp(followed)
    else this.#forward(followed, event)
    if (event.type === 'turn/end') this.#releaseIdle()
  }

  /**
   * @param {Session} session
   * @returns {Promise<unknown> | undefined} Nothing, if all that is due is on disk.
   */
  flush(session) {
    const catchingUp = this.#find(session)?.catchingUp
    if (catchingUp) return catchingUp.then(() => this.flush(session))
    if (this.#manager.takeDueWrites()) {
      const writing = this.#manager.flush().finally(() => {
        if (this.#writing === writing) this.#writing = undefined
      })
      this.#writing = writing
    }
    return this.#writing
  }

  /**
   * @param {Session} session
   * @param {boolean} signalled
   */
  async disposed(session, signalled) {
    const followed = this.#find(session)
    await followed?.catchingUp
    if (followed) this.#release(followed, signalled)
  }

  /**
   * The session's handle, once the addon has all that it and its live subagents have done.
   * @param {Session} session
   */
  async handleOf(session) {
    const followed = this.#find(session) ?? this.#follow(session)
    this.#noteUse(followed)
    for (const other of this.#ctx.get('sessions').list()) {
      if (other.header.origin === 'subagent') this.found(other)
    }
    await this.#sendAll(this.#family(followed.root ?? followed))
    this.#releaseIdle()
    return followed.handle
  }

  /**
   * The same at once, if the session is followed and its past has been read.
   * @param {Session} session
   */
  currentHandle(session) {
    const followed = this.#find(session)
    return followed?.catchingUp ? undefined : followed?.handle
  }

  /**
   * A text that changes whenever the session or one of its subagents has a new event, we start a run of our own, or a person accepts a finding.
   * @param {Session} session
   */
  progressOf(session) {
    const followed = this.#find(session)
    if (!followed) return 'unseen'
    this.#noteUse(followed)
    const events = this.#family(followed.root ?? followed).map((member) => `${member.handle}:${member.next}`)
    return [this.#changesWithoutEvent, ...events.sort()].join()
  }

  noteChangeWithoutEvent() {
    this.#changesWithoutEvent++
  }

  /**
   * Whether the session is judged as it runs, and not only when someone asks.
   * @param {Session} session
   * @returns {boolean}
   */
  isJudged(session) {
    if (this.#manager.followsAll(servesWeb(this.#ctx))) return true
    const { origin, parentSession, cwd } = session.header
    const parent = origin === 'subagent' && this.#ctx.get('sessions')?.get(parentSession)
    if (parent) return this.isJudged(parent)
    const hasOwnGate =
      this.#hasOwnGate.get(session) ?? this.#manager.hasOwnGate(cwd, session.id, sessionsRoot(this.#ctx))
    this.#hasOwnGate.set(session, hasOwnGate)
    return hasOwnGate
  }

  /** @param {Session} session */
  pin(session) {
    this.#pinned.add(session)
  }

  /** @returns {Session[]} */
  busySessions() {
    return [...this.#followed.values()].filter((followed) => followed.busy).map((followed) => followed.session)
  }

  /**
   * @param {boolean} readsUnheard Whether to read the events that came after our listeners were removed.
   */
  async drain(readsUnheard) {
    const all = [...this.#followed.values()]
    if (readsUnheard) for (const followed of all) this.#catchUp(followed)
    await this.#sendAll(all)
  }

  /** @param {Session} session */
  #find(session) {
    const followed = this.#followed.get(session.id)
    return followed?.session === session ? followed : undefined
  }

  /** @param {Session} session */
  #isWanted(session) {
    const { origin, parentSession = '' } = session.header
    return (
      (origin === 'subagent' && this.#followed.has(parentSession)) ||
      this.#pinned.has(session) ||
      this.isJudged(session)
    )
  }

  /**
   * @param {Session} session
   * @param {{ isAnnounced?: boolean, current?: SessionEvent }} [occasion] `current` is the event that made us look.
   * @returns {Followed}
   */
  #follow(session, { isAnnounced = false, current } = {}) {
    const { header } = session
    const stale = this.#followed.get(session.id)
    if (stale) this.#release(stale, false)
    const parentSession =
      header.origin === 'subagent' ? this.#ctx.get('sessions')?.get(header.parentSession) : undefined
    const parent = parentSession && (this.#find(parentSession) ?? this.#follow(parentSession))
    const root = parent?.root ?? parent
    const seedLength = session.inheritedEventCount ?? header.seedLength ?? 0
    const next = history(session) ? seedLength : (current?.seq ?? seedLength)
    const handle = this.#manager.open({
      header: JSON.stringify({ ...header, type: 'session', id: session.id, seedLength }),
      root: root?.handle,
      firstSeq: next,
      isAnnounced,
      servesWeb: servesWeb(this.#ctx),
      hasShell: this.#ctx.get('shell') !== undefined,
      storeRoot: sessionsRoot(this.#ctx),
    })
    const liveFrom = current?.seq ?? Infinity
    /** @type {Followed} */
    const followed = { session, handle, root, next, liveFrom, deltas: new Deltas(), busy: false, catchingUp: undefined }
    this.#followed.set(session.id, followed)
    this.#catchUp(followed)
    return followed
  }

  /**
   * @param {Followed} followed
   * @param {SessionEvent} event
   */
  #forward(followed, event) {
    if (!followed.deltas.add(event)) {
      this.#sendDeltas(followed)
      this.#manager.observe(followed.handle, JSON.stringify(event), event.seq >= followed.liveFrom)
    }
    followed.next = event.seq + 1
    if (event.type === 'turn/start' || event.type === 'turn/end') {
      followed.busy = event.type === 'turn/start'
      this.#noteUse(followed)
    }
  }

  /** @param {Followed} followed */
  #sendDeltas({ handle, deltas }) {
    const row = deltas.take()
    if (row) this.#manager.observe(handle, JSON.stringify(row), false)
  }

  /** @param {Followed[]} members */
  async #sendAll(members) {
    await Promise.all(members.map((member) => member.catchingUp))
    for (const member of members) this.#sendDeltas(member)
  }

  /** @param {Followed} followed */
  #catchUp(followed) {
    if (followed.catchingUp) return
    let events = history(followed.session) ?? []
    const isDone = () => {
      const deadline = performance.now() + SLICE_MS
      while (followed.next < events.length && performance.now() < deadline) {
        const at = followed.next
        this.#forward(followed, events[at])
        followed.next = at + 1
      }
      if (followed.next >= events.length) events = history(followed.session) ?? []
      return followed.next >= events.length
    }
    const finish = () => {
      followed.catchingUp = undefined
      this.#noteUse(followed)
      this.#manager.catchUp(followed.handle)
    }
    if (isDone()) return finish()
    const rest = async () => {
      // Waiting for the addon frees the event loop, and keeps its queue short.
      do await this.#manager.flush()
      while (!isDone())
    }
    // What is lost to a failure here shows as a gap in the report.
    followed.catchingUp = rest().then(finish, finish)
    this.#noteUse(followed)
  }

  /** @param {Followed} root */
  #family(root) {
    return [...this.#followed.values()].filter((member) => member === root || member.root === root)
  }

  /** @param {Followed} followed */
  #noteUse({ handle, busy, catchingUp }) {
    this.#manager.noteUse(handle, busy || catchingUp !== undefined)
  }

  #releaseIdle() {
    for (const handle of this.#manager.surplus()) {
      const root = [...this.#followed.values()].find((followed) => followed.handle === handle)
      if (root) this.#release(root, false)
    }
  }

  /**
   * @param {Followed} followed
   * @param {boolean} signalled
   */
  #release(followed, signalled) {
    for (const member of this.#family(followed)) {
      this.#sendDeltas(member)
      this.#followed.delete(member.session.id)
    }
    this.#manager.release(followed.handle, signalled)
  }
}
