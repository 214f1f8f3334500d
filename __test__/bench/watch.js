// The workspace's watch on 100,000 files, beside `git status`. The session is a stand-in.

import { execSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as delay } from 'node:timers/promises'
import { scratch } from '../../scripts/lib/dsh.js'
import { ensure } from '../../scripts/lib/run.js'
import { mount } from '../support/context.js'
import { median } from './measure.js'

const FILES = 100_000
const workspace = join(import.meta.dirname, '../../.bench/workspace')

/** Twenty files in a folder, of 2 kB each, and every tenth one holds tests. */
function writeWorkspace() {
  const code = 'export const total = (price, quantity) => price * quantity\n'.repeat(35)
  const tests = "test('adds', () => {\n  assert.equal(total(5, 3), 15)\n})\n\n".repeat(35)
  for (let number = 0; number < FILES; number++) {
    const folder = join(workspace, `packages/p${Math.floor(number / 1000)}/src/part${Math.floor(number / 20) % 50}`)
    if (number % 20 === 0) mkdirSync(folder, { recursive: true })
    const [name, text] = number % 10 === 0 ? [`file${number}.test.js`, tests] : [`file${number}.js`, code]
    writeFileSync(join(folder, name), text)
  }
  writeFileSync(join(workspace, '.gitignore'), 'dist\n*.log\n')
  // Until a file has rested, git and the watch both read it again.
  execSync('sleep 2; git init -q && git add -A && git -c user.name=b -c user.email=b@example.com commit -qm start', {
    cwd: workspace,
  })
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

function watchedSession(cwd) {
  const host = mount({ output: { enabled: false }, workspace: { watch: true } })
  const session = host.session(`s${Math.random()}`, cwd)
  const execute = (input) => host.emit('tools/execute', { agent: { session }, callId: 'c', arguments: input }, () => {})
  return { begin: () => session.turn(1, null), execute }
}

async function residentMegabytes() {
  globalThis.gc()
  await delay(100)
  return process.memoryUsage().rss / 2 ** 20
}

ensure(workspace, writeWorkspace.toString(), writeWorkspace)
const gitMs = await typical(7, () => execSync('git status --porcelain', { cwd: workspace }))
// The first use builds the parsers and patterns.
await watchedSession(scratch({ 'a.test.js': '' })).execute({ command: 'npm test' })

const { begin, execute } = watchedSession(workspace)
const [before, stalls] = [await residentMegabytes(), monitorEventLoopDelay({ resolution: 1 })]
stalls.enable()
const beginMs = await timed(begin)
const firstMs = await timed(() => execute({ file_path: 'a.js' }))
const laterMs = (await typical(7, () => execute({ command: 'npm test' }))) / 2
const noCheckMs = await typical(301, () => execute({ command: 'git log --oneline | head' }))
stalls.disable()

console.log(`\nThe watch, on ${FILES.toLocaleString('en')} files`)
console.table({
  'the first look, ms': Math.round(firstMs),
  'of which the first request waits, ms': +beginMs.toFixed(2),
  'a later look, ms': Math.round(laterMs),
  'git status, ms': Math.round(gitMs),
  'a command that is no check, ms': +noCheckMs.toFixed(2),
  'the longest stall of the event loop, ms': Math.round(stalls.max / 1e6),
  'memory held, MB': Math.round((await residentMegabytes()) - before),
})
