import { withHostSessions } from './host-store.js'
import { sessionsRoot } from './services.js'

/** @import { Addon } from './addon.js' */
/** @import { Context, Session } from './host.js' */
/** @import { Follower } from './follower.js' */
/** @import { AuditRequest, CaptureManager } from './native/binding.cjs' */

/**
 * Answers an audit request from the live session where there is one, else from its stored log.
 * @param {Context} ctx
 * @param {{ addon: Addon, manager: CaptureManager, follower: Follower }} parts
 */
export function createAuditor(ctx, { addon, manager, follower }) {
  /**
   * Lends a sessions root in which the session is up to date: the host's own, or a copy that it makes for us.
   * @template T
   * @param {AuditRequest} request
   * @param {string | undefined} id Without one, the newest sessions are wanted.
   * @param {(root: string | undefined) => Promise<T>} use
   */
  async function withStore(request, id, use) {
    const [root, query] = [sessionsRoot(ctx), ctx.get('sessionQuery')]
    if (!query || (await request.hasCurrentFiles(id, root))) return use(root)
    return withHostSessions(addon, query, id, use)
  }

  /**
   * @param {AuditRequest} request
   * @param {Pick<Session, 'id'> | undefined} caller
   * @param {string} [ownCall]
   * @returns {Promise<string>}
   */
  return async (request, caller, ownCall) => {
    request.findJournalsBeside(sessionsRoot(ctx))
    if (request.listsSessions) return withStore(request, undefined, (root) => request.list(root))
    const named = request.sessionId ?? caller?.id
    if (named === undefined) throw new Error('this call has no session of its own; give session_id')
    const sessions = ctx.get('sessions')
    /** @param {Session} live */
    const addLive = async (live) =>
      manager.addLive(request, await follower.handleOf(live), live === caller ? ownCall : undefined)
    for (const each of request.compareTo ? [named, request.compareTo] : [named]) {
      if (sessions.get(each)) await addLive(sessions.get(each))
      else
        await withStore(request, each, async (root) => {
          const id = await request.wholeId(each, root)
          return sessions.get(id) ? addLive(sessions.get(id)) : request.addStored(id, root)
        })
    }
    return request.render()
  }
}

/** @typedef {ReturnType<typeof createAuditor>} Auditor */
