import { existsSync, readFileSync, readdirSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** Each file's text and time, so that one written again with the same text differs too. */
export const snapshot = (folder) =>
  Object.fromEntries(
    readdirSync(folder).map((name) => [
      name,
      [readFileSync(join(folder, name), 'utf8'), statSync(join(folder, name)).mtimeMs],
    ]),
  )

export const noProc = !existsSync('/proc/self/task') && 'needs /proc'

/** The folders in /proc of a process's threads that are ours. */
export const ourThreads = (pid = 'self') =>
  readdirSync(`/proc/${pid}/task`)
    .map((id) => `/proc/${pid}/task/${id}`)
    .filter((thread) => {
      try {
        return readFileSync(`${thread}/comm`, 'utf8') === 'dsh-inquest\n'
      } catch {
        // It has just ended.
        return false
      }
    })

/** In one step: dsh 0.1 loses the reload if its watcher sees the file empty, between the truncation and the write. */
export function writeWebConfig(profile, rows) {
  const file = join(profile.home, 'profiles/web/cordis.patch.yml')
  writeFileSync(`${file}.new`, JSON.stringify(rows))
  renameSync(`${file}.new`, file)
}
