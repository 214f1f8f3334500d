// Later hosts can keep sessions in a database. Their `sessionQuery` reads any store, so we ask it for a copy as files.

import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** @import { Addon } from './addon.js' */

/** @typedef {{ id: string, createdAt: number, origin?: string, parentSession?: string }} Header */
/** @typedef {{ session: Header & { seedLength?: number }, inheritedEventCount?: number, events: { type: string }[] }} Log */
/** @typedef {{ listSessions(): Promise<{ header: Header }[]>, readSession(id: string): Promise<Log> }} SessionQuery */

/** Two are enough for the addon to say that a prefix is ambiguous. */
const MOST_MATCHES = 2

/**
 * Lends a sessions root that holds some of the host's sessions, each with its subagents.
 * @template T
 * @param {Addon} addon
 * @param {SessionQuery} query
 * @param {string | undefined} prefix Of an id. Without one, the newest sessions are copied.
 * @param {(root: string) => Promise<T>} use
 */
export async function withHostSessions(addon, query, prefix, use) {
  const headers = (await query.listSessions()).map((record) => record.header)
  const root = await mkdtemp(join(tmpdir(), 'inquest-sessions-'))
  /** @param {Log} log */
  const copy = async ({ session, inheritedEventCount, events }) => {
    const folder = join(root, '_no-cwd', addon.sessionFolderName(session.id))
    const header = { ...session, type: 'session', seedLength: inheritedEventCount ?? session.seedLength ?? 0 }
    await mkdir(folder, { recursive: true })
    await writeFile(
      join(folder, 'session.jsonl'),
      [header, ...events].map((row) => `${JSON.stringify(row)}\n`),
    )
    const subagents = headers.filter((other) => other.origin === 'subagent' && other.parentSession === session.id)
    for (const { id } of subagents) await copy(await query.readSession(id))
  }
  try {
    let room = prefix === undefined ? addon.LISTED_SESSIONS : MOST_MATCHES
    for (const { id } of candidates(headers, prefix)) {
      // One session that the host cannot read must not cost the list its other rows.
      const log = await (prefix === undefined ? query.readSession(id).catch(() => undefined) : query.readSession(id))
      if (!log || (prefix === undefined && !log.events.some((event) => event.type === 'turn/start'))) continue
      await copy(log)
      if (--room === 0) break
    }
    return await use(root)
  } finally {
    await rm(root, { recursive: true, force: true })
  }
}

/**
 * @param {Header[]} headers
 * @param {string | undefined} prefix
 */
function candidates(headers, prefix) {
  if (prefix === undefined)
    return headers.filter((header) => header.origin !== 'subagent').toSorted((a, b) => b.createdAt - a.createdAt)
  const exact = headers.filter(({ id }) => id === prefix)
  return exact.length > 0
    ? exact
    : headers.filter(({ id }) => id.startsWith(prefix) || id.startsWith(`session-${prefix}`))
}
