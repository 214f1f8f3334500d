import { spawnSync } from 'node:child_process'
import { setTimeout as delay } from 'node:timers/promises'

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

export const node = (...words) => [
  process.execPath,
  '--import',
  new URL('report-peak.js', import.meta.url).href,
  ...words,
]

/** Runs whole processes in turn, so that a busy moment hits them all alike. One that is not installed is left out. */
export function compare(commands, rounds, env) {
  const samples = Object.fromEntries(Object.keys(commands).map((name) => [name, []]))
  for (let round = 0; round < rounds; round++) {
    for (const [name, [command, ...words]] of Object.entries(commands)) {
      const start = performance.now()
      const { error, status, output } = spawnSync(command, words, {
        stdio: ['ignore', 'ignore', 'inherit', 'pipe'],
        env: { ...process.env, ...env },
      })
      if (error?.code === 'ENOENT') delete samples[name]
      else if (status === 0) samples[name].push({ ms: performance.now() - start, megabytes: Number(output[3]) / 1024 })
      else throw new Error(`${name} failed`)
    }
  }
  const rows = Object.entries(samples).map(([name, runs]) => [
    name,
    { ms: median(runs.map((each) => each.ms)), megabytes: Math.max(...runs.map((each) => each.megabytes)) },
  ])
  const floor = rows[0][1].ms
  console.table(
    Object.fromEntries(
      rows.map(([name, { ms, megabytes }]) => [
        name,
        { ms: Math.round(ms), [`of ${rows[0][0]}`]: +(ms / floor).toFixed(2), 'peak MB': Math.round(megabytes) || '' },
      ]),
    ),
  )
  return Object.fromEntries(rows)
}

/** This process's memory after a collection: the live part of V8's heap, and all that lies outside that heap. */
export async function heldMegabytes() {
  for (const _ of [1, 2, 3]) {
    globalThis.gc()
    await delay(50)
  }
  const { rss, heapTotal, heapUsed } = process.memoryUsage()
  return `${(heapUsed / 2 ** 20).toFixed(1)} MB of heap and ${((rss - heapTotal) / 2 ** 20).toFixed(1)} MB outside it`
}
