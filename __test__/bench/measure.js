import { spawnSync } from 'node:child_process'

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

/** Reports a Node process's own peak memory on descriptor 3. */
const REPORT_PEAK =
  'data:text/javascript,import{writeSync}from"node:fs";process.on("exit",()=>writeSync(3,String(process.resourceUsage().maxRSS)))'
export const node = (...words) => [process.execPath, '--import', REPORT_PEAK, ...words]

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
