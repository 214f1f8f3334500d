// The watch beside `git status`, our own work around the gate's runs, and `run`. The session is a stand-in.

import { execSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as delay } from 'node:timers/promises'
import { scratch } from '../../scripts/lib/dsh.js'
import { ensure } from '../../scripts/lib/run.js'
import { BIN } from '../support/cli.js'
import { mount } from '../support/context.js'
import { median } from './measure.js'

const CHANGED_TEST = 'packages/p0/src/part0/file0.test.js'

/** Twenty files in a folder, of 2 kB each, and every tenth one holds tests. An installed package has fifty files. */
function writeWorkspace(cwd, files, installed) {
  const code = 'export const total = (price, quantity) => price * quantity\n'.repeat(35)
  const tests = "test('adds', () => {\n  assert.equal(total(5, 3), 15)\n})\n\n".repeat(35)
  for (let number = 0; number < files; number++) {
    const folder = join(cwd, `packages/p${Math.floor(number / 1000)}/src/part${Math.floor(number / 20) % 50}`)
    if (number % 20 === 0) mkdirSync(folder, { recursive: true })
    const [name, text] = number % 10 === 0 ? [`file${number}.test.js`, tests] : [`file${number}.js`, code]
    writeFileSync(join(folder, name), `${text}// ${number}\n`)
  }
  for (let number = 0; number < installed; number++) {
    const folder = join(cwd, `node_modules/package${Math.floor(number / 50)}`)
    if (number % 50 === 0) mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, `file${number}.js`), code)
  }
  writeFileSync(join(cwd, '.gitignore'), 'node_modules\ndist\n*.log\n')
  // Until a file has rested, git and the watch both read it again.
  const commit = 'git -c user.name=b -c user.email=b@example.com -c gc.auto=0 commit -qm start'
  execSync(`sleep 2; git init -q && git add -A && ${commit}`, { cwd })
}

function workspace(files, installed) {
  const cwd = join(import.meta.dirname, `../../.bench/workspace-${files}`)
  ensure(cwd, `${writeWorkspace} ${installed}`, () => writeWorkspace(cwd, files, installed))
  return cwd
}

async function timed(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

async function typical(rounds, work) {
  const times = []
  while (times.length < rounds) times.push(await timed(work))
  return median(times)
}

/** Its shell answers at once, so all the time is ours. */
function watchedSession(cwd, gate = {}) {
  const passed = { exitCode: 0, stdout: { text: '' }, stderr: { text: '' } }
  const services = {
    shell: { resolve: (spec) => spec, run: () => passed },
    sessionPersistence: { root: join(scratch(), 'sessions') },
  }
  const host = mount({ output: { enabled: false }, workspace: { watch: true }, gate }, services)
  const agent = { session: host.session('session', cwd) }
  const execute = (command, work = () => {}) =>
    host.emit('tools/execute', { agent, callId: 'c', name: 'bash', arguments: { command } }, work)
  return { begin: () => agent.session.turn(1, null), execute, stop: () => host.emit('agent/turn-stopping', { agent }) }
}

async function residentMegabytes() {
  globalThis.gc()
  await delay(100)
  return process.memoryUsage().rss / 2 ** 20
}

async function measureWatch(cwd) {
  const gitMs = await typical(11, () => execSync('git status --porcelain', { cwd }))
  const { begin, execute } = watchedSession(cwd)
  const [before, stalls] = [await residentMegabytes(), monitorEventLoopDelay({ resolution: 1 })]
  stalls.enable()
  const beginMs = await timed(begin)
  const withFirstMs = await timed(() => execute('npm test'))
  const commandMs = await typical(11, () => execute('npm test'))
  const readingMs = await typical(301, () => execute('git log --oneline | head'))
  stalls.disable()
  return {
    'the first look, ms': Math.round(withFirstMs - commandMs),
    'of which the first request waits, ms': +beginMs.toFixed(2),
    'a later look, ms': +(commandMs / 2).toFixed(1),
    'git status, ms': +gitMs.toFixed(1),
    'a command that may write, ms': +commandMs.toFixed(1),
    'a command that only reads, ms': +readingMs.toFixed(2),
    'the longest stall of the event loop, ms': Math.round(stalls.max / 1e6),
    'memory held, MB': Math.round((await residentMegabytes()) - before),
  }
}

async function threeRuns(cwd) {
  const { begin, execute, stop } = watchedSession(cwd, { verify: true, commands: ['npm test'] })
  begin()
  await execute('./edit.sh', () => writeFileSync(join(cwd, CHANGED_TEST), `// ${Math.random()}\n`, { flag: 'a' }))
  await stop()
}

const [small, middle, large] = [workspace(5000, 50_000), workspace(20_000, 200_000), workspace(100_000, 0)]
// The first use builds the parsers and patterns.
await watchedSession(scratch({ 'a.test.js': '' })).execute('npm test')
console.log('\nThe watch, by the number of files')
console.table({ '100,000': await measureWatch(large), '5,000': await measureWatch(small) })
console.log('\nOur own work, in ms')
console.table({
  'around the three runs, 5,000 files': Math.round(await typical(5, () => threeRuns(small))),
  'the same, 20,000 files': Math.round(await typical(5, () => threeRuns(middle))),
  'run -- true, 5,000 files': Math.round(
    await typical(11, () => execSync(`${process.execPath} ${BIN} run -- true`, { cwd: small, stdio: 'ignore' })),
  ),
})
