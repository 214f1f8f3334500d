// Installs Claude Code and Codex into `.agents`, and runs them against a loopback model.
// Their environment is built from nothing, so no key or setting of this machine reaches them.

import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { networkInterfaces } from 'node:os'
import { dirname, join } from 'node:path'
import { API_KEY, scratch } from './dsh.js'
import { CHECKOUT, ensure, run } from './run.js'

const ROOT = join(CHECKOUT, '.agents')
export const CLAUDE_VERSION = '2.1.358'
export const CODEX_VERSION = '0.177.3'
const CODEX_TARGET = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-unknown-linux-musl`
const CLAUDE = join(ROOT, `node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`)
const CODEX = join(ROOT, `node_modules/@openai/codex-linux-${process.arch}/vendor/${CODEX_TARGET}/bin/codex`)
/** A run that takes longer than this has hung. */
const TIMEOUT_MS = 180_000

export function installAgents() {
  const dependencies = { '@anthropic-ai/claude-code': CLAUDE_VERSION, '@openai/codex': CODEX_VERSION }
  const recipe = JSON.stringify({ private: true, dependencies }, null, 2)
  ensure(ROOT, recipe, () => {
    mkdirSync(ROOT, { recursive: true })
    writeFileSync(join(ROOT, 'package.json'), recipe)
    run('npm', ['install', '--ignore-scripts', '--loglevel=error'], { cwd: ROOT })
  })
}

/** Put before a command, gives it a network that has only loopback. */
export const WITHOUT_NETWORK = [
  'unshare',
  '--map-root-user',
  '--net',
  'sh',
  '-c',
  'ip link set lo up && exec "$@"',
  'sh',
]

/**
 * @typedef {object} Launch
 * @property {string} cwd
 * @property {{ url: string }} model
 * @property {string} [home] That of an earlier run, to go on from it.
 * @property {boolean} [readOnly] The agent's own policy refuses every write.
 * @property {boolean} [sandboxed] Codex's commands write only to the workspace and the temporary folder.
 * @property {string[]} [stopHooks] Shell commands in the user's settings, run when the agent wants to stop.
 * @property {string} [unreviewedHook] One more for Codex, which the user has not trusted.
 * @property {string[]} [flags]
 * @property {string[]} [globalFlags] Codex's, put before `exec`.
 * @property {string[]} [wrapper] Put before the agent's command.
 */

const PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`

/** Commands run in a login shell, which would set a `PATH` of its own. */
const scratchHome = () => scratch({ '.bash_profile': `export PATH='${PATH}'\n`, 'tmp/.keep': '' })

/**
 * @param {string} path
 * @param {string} text
 */
function write(path, text) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text)
}

/**
 * @param {string[]} commandLine
 * @param {{ cwd: string, home: string, env?: Record<string, string> }} where
 */
function start([command, ...words], { cwd, home, env }) {
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
    throw new Error('the agents run only without a network; use `npm run test:agents`')
  const child = spawn(command, words, {
    cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
    env: { PATH, HOME: home, TMPDIR: join(home, 'tmp'), SHELL: '/bin/bash', LANG: 'C.UTF-8', ...env },
  })
  const output = { stdout: '', stderr: '' }
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text))
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text))
  /** @type {Promise<{ status: number | string | null, stdout: string, stderr: string }>} */
  const exited = new Promise((resolve, reject) =>
    child.on('error', reject).on('close', (code, signal) => resolve({ status: code ?? signal, ...output })),
  )
  return { child, home, exited }
}

/**
 * `claude -p`, whose stdout is its stream of JSON rows. Its logs are under `.claude/projects` in `home`.
 * @param {string} task
 * @param {Launch} launch
 */
export function startClaude(
  task,
  { cwd, model, home = scratchHome(), readOnly, stopHooks = [], flags = [], wrapper = [] },
) {
  const hooks = { Stop: stopHooks.map((command) => ({ hooks: [{ type: 'command', command }] })) }
  write(join(home, '.claude/settings.json'), JSON.stringify({ hooks }))
  const permissions = ['--permission-mode', readOnly ? 'default' : 'acceptEdits', '--allowedTools', 'Bash']
  const env = {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: API_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  }
  const words = ['-p', task, '--output-format', 'stream-json', '--verbose', ...permissions, ...flags]
  return start([...wrapper, CLAUDE, ...words], { cwd, home, env })
}

/** @param {string} command */
const codexHook = (command) =>
  `[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = ${JSON.stringify(command)}\n`

/**
 * What Codex stores when a person has reviewed a hook. `exec` skips any other.
 * @param {string} file The config that holds the hook.
 * @param {string} command
 * @param {number} place Among the file's Stop hooks.
 */
function codexTrust(file, command, place) {
  const identity = { event_name: 'stop', hooks: [{ async: false, command, timeout: 600, type: 'command' }] }
  const hash = createHash('sha256').update(JSON.stringify(identity)).digest('hex')
  return `[hooks.state."${file}:stop:${place}:0"]\ntrusted_hash = "sha256:${hash}"\n`
}

/**
 * `codex exec --json`. Its logs are under `.codex/sessions` in `home`.
 * @param {string} task
 * @param {Launch} launch
 */
export function startCodex(task, launch) {
  const { cwd, model, home = scratchHome(), stopHooks = [], unreviewedHook, flags = [], wrapper = [] } = launch
  const file = join(home, '.codex/config.toml')
  const hooks = stopHooks.map((command, place) => codexHook(command) + codexTrust(file, command, place))
  const config = `model_provider = "scripted"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
${hooks.join('')}${unreviewedHook ? codexHook(unreviewedHook) : ''}`
  write(file, config)
  const writable = launch.sandboxed ? 'workspace-write' : 'danger-full-access'
  const words = ['exec', '--json', '--skip-git-repo-check', '--sandbox', launch.readOnly ? 'read-only' : writable]
  return start([...wrapper, CODEX, ...(launch.globalFlags ?? []), ...words, ...flags, task], { cwd, home })
}
