// Runs real dsh in a scratch home, against a loopback model and with telemetry off.

import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { HOST_PATH } from './hosts.js'

/** @import { Host } from './hosts.js' */

export const API_KEY = 'scripted-model-key'
/** A run that takes longer than this has hung. */
const TIMEOUT_MS = 600_000

/**
 * A folder that is removed when this process ends.
 * @param {Record<string, string>} [files]
 */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'inquest-')))
  if (folders.push(folder) === 1)
    process.on('exit', () => folders.forEach((each) => rmSync(each, { recursive: true, force: true })))
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
  return folder
}
/** @type {string[]} */
const folders = []

/** @typedef {{ cwd?: string, model?: { url: string }, env?: NodeJS.ProcessEnv, rows?: object[], wrapper?: string[] }} Launch */

export class Profile {
  /**
   * @param {Host} host
   * @param {string} [name]
   */
  constructor(host, name = 'headless') {
    this.host = host
    this.name = name
    this.home = scratch()
  }

  /**
   * @param {string[]} words
   * @param {Launch} launch
   */
  #spawn(words, { cwd = this.home, model, env, wrapper = [] }) {
    // A test runner's own variables would reach the agent's commands.
    const { NODE_TEST_CONTEXT: _, ...inherited } = process.env
    const [command, ...rest] = [...wrapper, this.host.command, ...words]
    const child = spawn(command, rest, {
      cwd,
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: TIMEOUT_MS,
      killSignal: 'SIGKILL',
      env: {
        ...inherited,
        PATH: HOST_PATH,
        LANG: 'en_US.UTF-8',
        DSH_HOME: this.home,
        DSH_TELEMETRY_MODE: 'DISABLED',
        DSH_PERMISSION_MODE: 'danger-full-access',
        DEEPSEEK_API_KEY: API_KEY,
        DEEPSEEK_BASE_URL: model?.url ?? 'http://127.0.0.1:9',
        ...env,
      },
    })
    const output = { stdout: '', stderr: '' }
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text))
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text))
    /** @type {Promise<{ status: number | string | null, stdout: string, stderr: string }>} */
    const exited = new Promise((resolve, reject) =>
      child.on('error', reject).on('close', (code, signal) => resolve({ status: code ?? signal, ...output })),
    )
    return { child, output, exited }
  }

  /** @param {string[]} words What follows `dsh plugin add`. */
  async add(...words) {
    const { status, stdout, stderr } = await this.#spawn(['plugin', '--profile', this.name, 'add', ...words], {}).exited
    if (status !== 0) throw new Error(`dsh plugin add failed:\n${stdout}${stderr}`)
    return this
  }

  /**
   * @param {string[]} words
   * @param {Launch} launch `rows` are loader patches for this run.
   */
  start(words, launch) {
    const patch = launch.rows
      ? ['--patch', join(scratch({ 'patch.yml': JSON.stringify(launch.rows) }), 'patch.yml')]
      : []
    return this.#spawn(['--profile', this.name, ...patch, ...words], launch)
  }
}
