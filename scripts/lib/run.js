import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url))

/**
 * Runs a command to its end, and throws if it fails. Its output goes to stderr, which keeps `npm pack`'s own clean.
 * @param {string} command
 * @param {string[]} words
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(command, words, options = {}) {
  // On Windows, npm is a batch file.
  const shell = process.platform === 'win32' && command === 'npm'
  const { status, error, stdout } = spawnSync(command, words, {
    cwd: CHECKOUT,
    stdio: ['ignore', 2, 2],
    shell,
    ...options,
  })
  if (error) throw new Error(`${command} could not be started (${error.message}); it must be on PATH`)
  if (status !== 0) throw new Error(`${[command, ...words].join(' ')} failed with status ${status}`)
  return String(stdout ?? '')
}

/**
 * Installs into a folder unless it already holds what `recipe` describes.
 * @param {string} folder
 * @param {string} recipe
 * @param {() => void} install
 */
export function ensure(folder, recipe, install) {
  const stamp = join(folder, '.installed')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === recipe) return
  rmSync(folder, { recursive: true, force: true })
  install()
  writeFileSync(stamp, recipe)
}

/** Installs the development dependencies, without the build that `prepare` would start. */
export function ensureDependencies() {
  const lock = readFileSync(join(CHECKOUT, 'package-lock.json'), 'utf8')
  ensure(join(CHECKOUT, 'node_modules'), lock, () =>
    run('npm', ['ci', '--include=dev', '--ignore-scripts', '--loglevel=error']),
  )
}

/** @param {string} folder */
export const testsIn = (folder) =>
  readdirSync(join(CHECKOUT, folder))
    .filter((name) => name.endsWith('.test.js'))
    .map((name) => join(folder, name))
