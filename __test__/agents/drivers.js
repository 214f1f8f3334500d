// For each agent: the moves of a scenario in its own tools, and how to run them.
// A run gives `log`, its stored log, and `output`, what a CI job keeps of it.

import { existsSync, readFileSync, readdirSync, readlinkSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { startClaude, startCodex } from '../../scripts/lib/agents.js'
import { scratch } from '../../scripts/lib/dsh.js'
import { HOSTS } from '../../scripts/lib/hosts.js'
import { bash, startModel } from '../../scripts/lib/model.js'
import { startResponsesModel } from '../../scripts/lib/responses-model.js'
import { BIN, logsUnder, readJson } from '../support/cli.js'
import { PROJECT, installed } from '../support/runs.js'

export const call = (...calls) => ({ calls })
const script = (tool, input) => ['exec', `text(await tools.${tool}(${JSON.stringify(input)}))`]
const patch = (file, text) => `*** Begin Patch\n*** Add File: ${file}\n+${text}\n*** End Patch`
const TIME_LIMIT_MS = 1500

/** A Stop hook of someone else's. */
export const BLOCKS_ONCE = `test -e "$HOME/asked" || { touch "$HOME/asked"; echo '{"decision":"block","reason":"Look again."}'; }`

/** A move that names the job that the model was last told of. */
const aboutJob = (run, pattern, callsFor) => ({
  get calls() {
    return callsFor([...JSON.stringify(run.model.requests.at(-1).body).matchAll(pattern)].at(-1)?.[1])
  },
})

function dsh(host) {
  let profile
  return {
    name: `dsh ${host.version}`,
    startModel,
    moves: (run) => ({
      run: (command) => call(bash(command)),
      start: (command) => call(bash(command, { run_in_background: true })),
      overrun: (command) => [
        call(bash(command, { timeoutMs: TIME_LIMIT_MS })),
        // 0.1 has killed it already.
        aboutJob(run, /moved to background job ([\w-]+)/g, (id) => [id ? ['job_kill', { job_id: id }] : bash('true')]),
      ],
      write: (file, text) => [
        call(['read', { file_path: file }]),
        call(['write', { file_path: file, content: `${text}\n` }]),
      ],
      delegate: (prompt) => [call(['subagent', { description: 'Run the tests', prompt, run_in_background: false }])],
    }),
    async start(task, { cwd, model, readOnly, gate }) {
      const { home } = await (profile ??= installed(host))
      const env = readOnly ? { DSH_PERMISSION_MODE: 'read-only' } : {}
      const flags = gate ? ['--patch', gate] : []
      return { ...(await profile).start([...flags, task], { cwd, model, env }), home }
    },
    collect({ cwd, home }) {
      const output = join(cwd, 'dsh-output/report.json')
      const { id } = readJson(output).session
      return { output, log: logsUnder(join(home, 'sessions')).find((log) => log.includes(id)) }
    },
  }
}

function collect(folder, idOf) {
  return ({ home, stdout }) => {
    const output = join(scratch(), 'output.jsonl')
    writeFileSync(output, stdout)
    const id = idOf(JSON.parse(stdout.split('\n')[0]))
    const logs = existsSync(join(home, folder)) ? logsUnder(join(home, folder)) : []
    return { output, log: logs.find((log) => basename(log).includes(id)) }
  }
}

/** `gate` names a config, which dsh reads itself and the other agents get through `run`. */
const underGate = ({ gate, ...launch }) => ({
  ...launch,
  wrapper: gate ? [process.execPath, BIN, 'run', '--config', gate, '--'] : [],
})

export const CLAUDE = {
  name: 'claude-code',
  logs: '.claude/projects',
  startModel,
  moves: (run) => ({
    run: (command) => call(['Bash', { command }]),
    start: (command) => call(['Bash', { command, run_in_background: true }]),
    overrun: (command) => [
      call(['Bash', { command, timeout: TIME_LIMIT_MS }]),
      aboutJob(run, /background \(ID: (\w+)/g, (id) => [['TaskStop', { task_id: id }]]),
    ],
    write: (file, text) => [
      call(['Read', { file_path: join(run.cwd, file) }]),
      call(['Write', { file_path: join(run.cwd, file), content: `${text}\n` }]),
    ],
    delegate: (prompt) => [call(['Agent', { description: 'Run the tests', prompt, subagent_type: 'general-purpose' }])],
  }),
  start: (task, launch) => startClaude(task, underGate(launch)),
  collect: collect('.claude/projects', (first) => first.session_id),
}

/** `use` makes a call of one of Codex's tools. */
function codex(name, use, flags, spawn) {
  return {
    name,
    logs: '.codex/sessions',
    startModel: startResponsesModel,
    moves: (run) => ({
      run: (cmd) => call(use('exec_command', { cmd, yield_time_ms: 30_000 })),
      start: (cmd) => call(use('exec_command', { cmd, yield_time_ms: 250 })),
      overrun: (cmd) => [
        call(use('exec_command', { cmd, yield_time_ms: TIME_LIMIT_MS })),
        aboutJob(run, /(?:session_id\\+":|session ID )(\d+)/g, (id) => [
          use('write_stdin', { session_id: Number(id), chars: '\x03', yield_time_ms: 5000 }),
        ]),
      ],
      write: (file, text) => [call(use('apply_patch', patch(file, text)))],
      delegate: spawn,
    }),
    start: (task, launch) => startCodex(task, { ...underGate(launch), flags: [...flags, ...(launch.flags ?? [])] }),
    collect: collect('.codex/sessions', (first) => first.thread_id),
  }
}

export const CODEX = codex('codex', script, [], (message) => [
  call(['spawn_agent', { task_name: 'tests', message }, 'collaboration']),
  call(['wait_agent', {}, 'collaboration']),
])

/** The one bundled model that calls tools itself, with no code mode. */
export const CODEX_DIRECT = codex('codex-direct', (tool, input) => [tool, input], ['--model', 'gpt-5.5'])

export const DSH = HOSTS.map(dsh)

function runsTests(cwd) {
  return readdirSync('/proc').some((pid) => {
    try {
      return (
        readlinkSync(`/proc/${pid}/cwd`) === cwd && readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('npm test')
      )
    } catch {
      // Not a process, or one that has just ended.
      return false
    }
  })
}

/** Runs a scenario's play `main`. `earlier` is a run to go on from. */
export async function perform(agent, { plays, files, cwd: given, ...launch }, earlier) {
  const run = { cwd: earlier?.cwd ?? given ?? scratch({ ...PROJECT, ...files }) }
  const moves = agent.moves(run)
  const common = {
    cwd: run.cwd,
    // The host tells of a job's end with the next result.
    awaitTests: () => ({
      ...moves.run('sleep 1'),
      async before() {
        while (runsTests(run.cwd)) await delay(100)
      },
    }),
    interrupt: () => ({
      text: 'Working',
      stalls: true,
      before: () => void delay(1000).then(() => run.child.kill('SIGINT')),
    }),
  }
  const lists = Object.entries(plays({ ...moves, ...common })).map(([name, list]) => [name, list.flat()])
  run.model = await agent.startModel(Object.fromEntries(lists))
  try {
    const { cwd, model } = run
    Object.assign(run, await agent.start('Fix the tests [play:main]', { cwd, model, home: earlier?.home, ...launch }))
    Object.assign(run, await run.exited)
    return { ...run, ...agent.collect(run) }
  } finally {
    run.model.close()
  }
}
