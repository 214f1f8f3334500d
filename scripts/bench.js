// Builds the addon and runs the benchmarks on the hosts' Node, which has zstd for the baseline.
// Name parts to run only those: `npm run bench -- logs`.

import { buildAddon } from './lib/build.js'
import { HOST_NODE, OLD_HOST } from './lib/hosts.js'
import { ensureDependencies, run } from './lib/run.js'

/** V8's young generation grows under load, and would pass for memory that we hold. */
const SMALL_YOUNG_GENERATION = ['--max-semi-space-size=1']
/** @type {Record<string, string[]>} Each part, with its flags for Node. */
const PARTS = {
  logs: [],
  scan: [],
  live: [],
  subagents: [],
  watch: [],
  gate: [],
  reading: [],
  flight: SMALL_YOUNG_GENERATION,
  'web-memory': SMALL_YOUNG_GENERATION,
}

const named = process.argv.slice(2)
ensureDependencies()
OLD_HOST.install()
buildAddon('--profile', 'dist')
for (const part of named.length > 0 ? named : Object.keys(PARTS)) {
  run(HOST_NODE, ['--expose-gc', ...(PARTS[part] ?? []), `__test__/bench/${part}.js`], { stdio: 'inherit' })
}
