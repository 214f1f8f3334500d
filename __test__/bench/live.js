import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { zstdDecompressSync } from 'node:zlib'
import { Profile, scratch } from '../../scripts/lib/dsh.js'
import { OLD_HOST } from '../../scripts/lib/hosts.js'
import { startModel } from '../../scripts/lib/model.js'
import { CHECKOUT } from '../../scripts/lib/run.js'
import { BIN, logsUnder, readJson } from '../support/cli.js'
import { mount } from '../support/context.js'
import { pluginPackage } from '../support/plugins.js'
import { generatedHome } from './generate.js'
import { median } from './measure.js'

const [CHUNKS, STEPS] = [40_000, 300]
const PLAYS = {
  idle: [{ text: 'Done.' }],
  chunks: [{ text: 'word '.repeat(CHUNKS) }],
  steps: Array.from({ length: STEPS }, (_, step) => ({
    calls: [['write', { file_path: `note${step}.txt`, content: 'note' }]],
  })),
}
const bare = new Profile(OLD_HOST)
const probed = await new Profile(OLD_HOST).add(
  pluginPackage('probe', readFileSync(join(import.meta.dirname, 'probe.js'), 'utf8')),
)

async function runOnce(profile, play) {
  const [model, cwd] = [await startModel(PLAYS), scratch()]
  const rows =
    profile === probed
      ? [
          {
            id: 'probe',
            config: { plugin: pathToFileURL(join(CHECKOUT, 'js/index.js')), resultFile: join(cwd, 'spent.json') },
          },
        ]
      : undefined
  const start = performance.now()
  const { status, stderr } = await profile.start([`[play:${play}]`], { cwd, model, rows }).exited
  const wallMs = performance.now() - start
  model.close()
  if (status !== 0) throw new Error(stderr)
  return { wallMs, ...(rows && readJson(cwd, 'spent.json')) }
}

async function typical(profile, play) {
  const runs = []
  while (runs.length < 5) runs.push(await runOnce(profile, play))
  return Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]))
}

const [idle, chunks, steps] = [
  await typical(probed, 'idle'),
  await typical(probed, 'chunks'),
  await typical(probed, 'steps'),
]
const bootMs = (await typical(bare, 'idle')).wallMs
const [hostChunk, hostStep] = [
  ((await typical(bare, 'chunks')).wallMs - bootMs) / CHUNKS,
  ((await typical(bare, 'steps')).wallMs - bootMs) / STEPS,
]
const perStep = (key) => (steps[key] - idle[key]) / STEPS
const share = (ours, host) => ({
  'ours, µs': +(ours * 1000).toFixed(1),
  'dsh alone, µs': Math.round(host * 1000),
  percent: +((ours / host) * 100).toFixed(1),
})
console.log(`\nLive in dsh ${OLD_HOST.version}`)
console.table({
  'a chunk': share(chunks.chunkMs / chunks.chunks, hostChunk),
  'a step': share(perStep('chunkMs') + perStep('otherMs') + perStep('flushMs'), hostStep),
  "of that, waits at dsh's checkpoints": share(perStep('flushMs'), hostStep),
})
console.log(`Longest call of ours: ${Math.max(chunks.longestMs, steps.longestMs).toFixed(1)} ms`)

// In dsh, other plugins load at the same time, so only a process of its own shows our part of the import.
// Node's module loader is warmed first, as it is in dsh.
const LOAD = `await import('${new URL('measure.js', import.meta.url)}'); await import('node:fs'); const start = performance.now(), { mount } = await import('${pathToFileURL(join(BIN, '../../__test__/support/context.js'))}'); mount({}); console.log(performance.now() - start)`
const loads = Array.from({ length: 9 }, () =>
  Number(spawnSync(process.execPath, ['--input-type=module', '-e', LOAD], { encoding: 'utf8' }).stdout),
)
console.log(`Loading the plugin: ${median(loads).toFixed(1)} ms`)

/** The longest time between two turns of the event loop while `work` runs. */
async function longestStall(work) {
  let [last, longest] = [performance.now(), 0]
  const timer = setInterval(
    () => ([longest, last] = [Math.max(longest, performance.now() - last), performance.now()]),
    1,
  )
  const start = performance.now()
  await work()
  clearInterval(timer)
  return `longest stall ${longest.toFixed(1)} ms, in ${Math.round(performance.now() - start)} ms`
}

const home = generatedHome(1, 3000)
const host = mount({}, { sessionPersistence: { root: join(home, 'sessions') } })
console.log(
  `Auditing a stored 100 MB log: ${await longestStall(() => host.call(undefined, 'session_audit', { session_id: 'session-bench-0' }))}`,
)

// A resumed session is in the host's memory, with every chunk as an event.
const events = zstdDecompressSync(readFileSync(logsUnder(home)[0]))
  .toString()
  .trimEnd()
  .split('\n')
  .slice(1)
  .flatMap((line) => {
    const row = JSON.parse(line)
    const unpack = (text, at) => ({
      type: 'assistant/chunk',
      seq: row.seq0 + at,
      time: row.time0,
      data: { turn: row.data.turn, step: row.data.step, chunk: { type: 'text-delta', index: 0, text } },
    })
    return 'seq0' in row ? (row.data.texts ?? row.data.args).map(unpack) : row
  })
globalThis.gc()
console.log(
  `Resuming it, ${events.length} events: ${await longestStall(() => host.emit('session/flush', host.session('resumed', scratch(), { events })))}`,
)
await host.dispose()
