import { sessionsRoot } from './services.js'

/** @import { Context, Session } from './host.js' */
/** @import { Follower } from './follower.js' */
/** @import { AuditRequest, CaptureManager } from './native/binding.cjs' */

/**
 * Answers an audit request from the live session where there is one, else from its stored log.
 * @param {Context} ctx
 * @param {CaptureManager} manager
 * @param {Follower} follower
 */
export function createAuditor(ctx, manager, follower) {
  /**
   * @param {AuditRequest} request
   * @param {Pick<Session, 'id'> | undefined} caller
   * @param {string} [ownCall]
   * @returns {Promise<string>}
   */
  return async (request, caller, ownCall) => {
    const root = sessionsRoot(ctx)
    if (request.listsSessions) return request.list(root)
    const named = request.sessionId ?? caller?.id
    if (named === undefined) throw new Error('this call has no session of its own; give session_id')
    const sessions = ctx.get('sessions')
    for (const each of request.compareTo ? [named, request.compareTo] : [named]) {
      const id = sessions.get(each) ? each : await request.wholeId(each, root)
      const live = sessions.get(id)
      if (live) await manager.addLive(request, await follower.handleOf(live), live === caller ? ownCall : undefined)
      else await request.addStored(id, root)
    }
    return request.render()
  }
}

/** @typedef {ReturnType<typeof createAuditor>} Auditor */
