import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { run } from './run.js'

/** @param {string[]} names */
const onPath = (...names) =>
  names
    .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
    .find((path) => existsSync(path))

/** The path of an installed Firefox, if there is one. */
export const findFirefox = () => onPath('firefox-esr', 'firefox')

/** The browser's path; empty for the one that Playwright keeps itself. */
export function ensureChromium() {
  const find = () => onPath('chromium', 'chromium-browser', 'google-chrome')
  if (!find() && onPath('apt-get') && process.getuid?.() === 0) {
    run('apt-get', ['update', '-qq'])
    run('apt-get', ['install', '-y', '-qq', 'chromium'])
  }
  if (!find()) run('npm', ['exec', '--no', '--', 'playwright-core', 'install', 'chromium'])
  return find() ?? ''
}
