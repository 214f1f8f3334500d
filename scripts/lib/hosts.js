// Installs the two supported versions of dsh into `.hosts`, outside any `node_modules` of ours,
// where a linked checkout would otherwise find the host's packages as no user's install does.

import { execFile } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { promisify } from 'node:util'
import { CHECKOUT, ensure, run } from './run.js'

const ROOT = join(CHECKOUT, '.hosts')
const TOOLS = join(ROOT, 'tools')

/** dsh 0.1 needs Node 24, and `dsh plugin` needs pnpm, whatever this machine has. */
export const HOST_PATH = `${join(TOOLS, 'node_modules/.bin')}${delimiter}${process.env.PATH}`
export const HOST_NODE = join(TOOLS, 'node_modules/node/bin/node')

/** dsh 0.1.0-rc.8 does not boot with later Cordis packages. */
const CORDIS_PINS = {
  '@deepseek-ai/cordis': '4.0.1',
  '@deepseek-ai/cordis-plugin-group': '1.0.1',
  '@deepseek-ai/cordis-plugin-hmr': '1.0.16',
  '@deepseek-ai/cordis-plugin-include': '1.0.6',
  '@deepseek-ai/cordis-plugin-loader': '1.0.2',
  '@deepseek-ai/cordis-plugin-timer': '1.1.3',
}

/** A family of packages reaches a registry one by one, so its newest release may need one that is not there yet. */
const SETTLING_MINUTES = 3 * 24 * 60

/**
 * @param {string} folder
 * @param {object} manifest
 * @param {string} installer
 * @param {string[]} flags
 */
function installPackages(folder, manifest, installer, ...flags) {
  const recipe = JSON.stringify({ private: true, ...manifest }, null, 2)
  ensure(folder, recipe, () => {
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, 'package.json'), recipe)
    run(installer, ['install', '--loglevel=error', ...flags], { cwd: folder, env: { ...process.env, PATH: HOST_PATH } })
  })
}

export function installHostTools() {
  installPackages(TOOLS, { dependencies: { node: '24.24.0', pnpm: '10.34.10' }, allowScripts: { node: true } }, 'npm')
}

/** @typedef {{ version: string, command: string, install(): void }} Host */

/** @type {Host} */
export const OLD_HOST = {
  version: '0.1.0-rc.8',
  command: join(ROOT, 'dsh-0.1/node_modules/.bin/dsh'),
  install() {
    installHostTools()
    // npm never finishes resolving this package's peers.
    installPackages(
      join(ROOT, 'dsh-0.1'),
      { dependencies: { '@deepseek-ai/dsh': this.version }, pnpm: { overrides: CORDIS_PINS } },
      'pnpm',
      `--config.minimumReleaseAge=${SETTLING_MINUTES}`,
    )
  },
}

/** @type {Host} */
export const NEW_HOST = {
  version: '0.2.1-rc.2',
  command: join(ROOT, 'dsh-0.2/bin/dsh'),
  install() {
    installHostTools()
    const [folder, requirement] = [join(ROOT, 'dsh-0.2'), 'deepseek-harness-runtime-bin==0.2.1rc2']
    // A virtual environment holds its own path, so it is made again if the checkout moves.
    ensure(folder, `${requirement} in ${folder}`, () => {
      run('python3', ['-m', 'venv', folder])
      run(join(folder, 'bin/pip'), ['install', '--quiet', requirement])
    })
  },
}

export const HOSTS = [OLD_HOST, NEW_HOST]

/** For the tests in which an agent works on a Python project. */
export const PYTEST = {
  command: join(ROOT, 'pytest/bin/pytest'),
  install() {
    const [folder, requirement] = [join(ROOT, 'pytest'), 'pytest>=8']
    ensure(folder, `${requirement} in ${folder}`, () => {
      run('python3', ['-m', 'venv', folder])
      run(join(folder, 'bin/pip'), ['install', '--quiet', requirement])
    })
  },
}

/**
 * Installs in a process of its own, since the compiler leaves a core idle for much of a first build.
 * @param {('OLD_HOST' | 'NEW_HOST' | 'PYTEST')[]} names
 */
export function installMeanwhile(...names) {
  const program = `const tools = await import(${JSON.stringify(import.meta.url)})
    for (const name of process.argv.slice(1)) tools[name].install()`
  return promisify(execFile)(process.execPath, ['--input-type=module', '--eval', program, ...names])
}
