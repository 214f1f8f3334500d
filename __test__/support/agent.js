// An agent with no dsh and no model: real commands on real files, told to the plugin as the host would tell them.

import { execSync, spawn } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratch } from '../../scripts/lib/dsh.js'
import { readReport } from '../../js/index.js'
import { readJson } from './cli.js'
import { mount } from './context.js'

export const GIT = 'git -c user.name=test -c user.email=test@example.com'
/** The agent wants to stop. It goes on with the next move only if it is sent back. */
export const STOP = Symbol('stop')

export function repository(files, { before = ':', after = ':' } = {}) {
  const cwd = scratch(files)
  execSync(`${before}\ngit init -q && git add -A && ${GIT} commit -qm start\n${after}`, { cwd, shell: 'bash' })
  return cwd
}

function runInShell({ command, workdir, env, timeoutMs, signal }) {
  // A test runner's own variable would reach the project's tests.
  const { NODE_TEST_CONTEXT: _, ...inherited } = process.env
  const child = spawn('bash', ['-c', `exec 2>&1\n${command}`], {
    cwd: workdir,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
    env: { ...inherited, PYTHONDONTWRITEBYTECODE: '1', npm_config_update_notifier: 'false', ...env },
  })
  let [text, timedOut] = ['', false]
  const timer = setTimeout(() => (timedOut = process.kill(-child.pid, 'SIGKILL')), timeoutMs ?? 120_000)
  const cancel = () => process.kill(-child.pid, 'SIGKILL')
  signal?.addEventListener('abort', cancel)
  child.stdout.setEncoding('utf8').on('data', (more) => (text += more))
  return new Promise((resolve) =>
    child.on('close', (exitCode) => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', cancel)
      resolve({ exitCode, timedOut, stdout: { text }, stderr: { text: '' } })
    }),
  )
}

export class Agent {
  /** What it was told when it wanted to stop. */
  told = []
  /** The commands that the plugin had the shell service run. */
  ran = []
  #turn = 0

  /** With `beside`, it is a second session in that agent's host. */
  constructor(cwd, config, services = {}, beside = undefined) {
    Object.assign(this, { cwd, config, services, home: beside?.home ?? scratch(), host: beside?.host })
    if (beside) this.session = this.host.session('session-2', cwd, { events: [], now: Date.now })
    else this.#mount({ events: [] })
  }

  /** What a person gets for a slash command. */
  async command(name, input) {
    return (await this.host.command(this.session, name, input)).text
  }

  audit = async () => JSON.parse(await this.command('session-audit', 'json'))

  #mount(shape) {
    const run = (spec) => (this.ran.push(spec.command.replace('exec 2>&1\n', '')), runInShell(spec))
    this.host = mount(
      { ...this.config, output: { enabled: true, html: false, ...this.config.output } },
      {
        shell: { resolve: (request) => request, run },
        sessionPersistence: { root: join(this.home, 'sessions') },
        loader: {
          entries: () => [],
          import: async () => ({ createUserMessage: (message) => message, boundContextSummary: String }),
        },
        ...this.services,
      },
    )
    this.session = this.host.session('session-1', this.cwd, { ...shape, now: Date.now })
  }

  async restart() {
    await this.host.dispose()
    this.#mount({ events: this.session.events })
  }

  #append = (type, data) => this.session.append(type, { turn: this.#turn, step: 1, ...data })

  async #bash(command) {
    const [callId, input] = [`call-${this.session.events.length}`, { command }]
    this.#append('tool/call', { callId, name: 'bash', arguments: JSON.stringify(input) })
    const call = { agent: this, callId, name: 'bash', arguments: input, signal: this.signal }
    const { exitCode, stdout } = await this.host.emit('tools/execute', call, () =>
      runInShell({ command, workdir: this.cwd }),
    )
    const text = exitCode === 0 ? stdout.text : `${stdout.text}\n[exit code: ${exitCode}]`
    this.#append('tool/result', { message: { toolCallId: callId, content: [{ type: 'text', text }], isError: false } })
  }

  steer(message) {
    this.told.push(message.content[0].text)
    this.#append('user/message', { ...message, role: 'user' })
  }

  async #isSentBack() {
    const before = this.told.length
    await this.host.emit('agent/turn-stopping', { agent: this, signal: this.signal })
    return this.told.length > before
  }

  /** A move is a command, `STOP`, or an event as `[type, data]`. */
  async turn(moves) {
    this.#turn++
    this.#append('turn/start')
    for (const move of [...moves, STOP]) {
      if (typeof move === 'string') await this.#bash(move)
      else if (move !== STOP) this.#append(...move)
      else if (!(await this.#isSentBack())) break
    }
    this.#append('turn/end', { reason: { kind: 'completed' } })
    await this.host.emit('session/flush', this.session)
    return this
  }

  /** Writes the log where the host would have. */
  saveLog() {
    const folder = join(this.home, 'sessions/--app--', this.session.id)
    const rows = [{ ...this.session.header, type: 'session' }, ...this.session.events]
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, 'session.jsonl'), rows.map((row) => `${JSON.stringify(row)}\n`).join(''))
    return join(folder, 'session.jsonl')
  }

  /** The last report, and the one that the log and the journal give afterwards. */
  async end() {
    await this.host.dispose()
    const later = await readReport(this.saveLog())
    return { report: readJson(this.cwd, 'dsh-output/report.json'), later, told: this.told, ran: this.ran }
  }
}

export const work = async (cwd, gate, moves) => (await new Agent(cwd, { gate }).turn(moves)).end()

/** `fail: the first finding's message` */
export const headline = ({ verdict }) => `${verdict.status}: ${verdict.findings[0]?.message ?? ''}`
