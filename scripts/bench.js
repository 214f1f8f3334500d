// Builds the addon and runs the benchmarks on the hosts' Node, which has zstd for the baseline.
// Name parts to run only those: `npm run bench -- logs`.

import { buildAddon } from './lib/build.js'
import { HOST_NODE, OLD_HOST } from './lib/hosts.js'
import { ensureDependencies, run } from './lib/run.js'

const named = process.argv.slice(2)
ensureDependencies()
OLD_HOST.install()
buildAddon()
for (const part of named.length > 0 ? named : ['logs', 'scan', 'live', 'flight', 'web-memory']) {
  run(HOST_NODE, ['--expose-gc', `__test__/bench/${part}.js`], { stdio: 'inherit' })
}
