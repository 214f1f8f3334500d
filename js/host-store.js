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
  /**
   * @param {string} id
   * @param {object[]} rows
   */
  const write = async (id, rows) => {
    const folder = join(root, '_no-cwd', addon.sessionFolderName(id))
    const lines = rows.map((row) => `${JSON.stringify(row)}\n`)
    await mkdir(folder, { recursive: true })
    await writeFile(join(folder, 'session.jsonl'), lines)
  }
  /** @param {Log} log */
  const copy = async ({ session, inheritedEventCount, events }) => {
    const header = { ...session, type: 'session', seedLength: inheritedEventCount ?? session.seedLength ?? 0 }
    await write(session.id, [header, ...events])
    const subagents = headers.filter((other) => other.origin === 'subagent' && other.parentSession === session.id)
    for (const { id } of subagents) await copy(await query.readSession(id))
  }
  try {
    const isForList = prefix === undefined
    let room = isForList ? addon.LISTED_SESSIONS : MOST_MATCHES
    for (const { id } of candidates(headers, prefix)) {
      try {
        const log = await query.readSession(id)
        if (isForList && !log.events.some((event) => event.type === 'turn/start')) continue
        await copy(log)
      } catch (error) {
        if (!isForList) throw error
        // The list then shows it as unreadable, and keeps its other rows.
        await write(id, [])
      }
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
