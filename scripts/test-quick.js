// The Rust tests, and the addon's on a debug build: no host, browser or optimiser. Words filter the Rust tests by name,
// and leave the addon's out: `npm run test:quick -- checks_passed`.

import { basename } from 'node:path'
import { buildAddon, testRust } from './lib/build.js'
import { ensureDependencies, run, testsIn } from './lib/run.js'

// These would take the tier past a minute. `npm run test:all` runs them.
const SLOW_RUST_TESTS = ['a_known_result_is_how_the_check_really_ended', 'no_cut_of_a_failure_passes']
const SLOW_ADDON_TESTS = ['release', 'init', 'review', 'gate', 'verify']

const filters = process.argv.slice(2)
const selection = filters.length > 0 ? filters : SLOW_RUST_TESTS.flatMap((name) => ['--skip', name])
testRust(...selection)
if (filters.length === 0) {
  ensureDependencies()
  buildAddon()
  const files = testsIn('__test__/addon').filter((file) => !SLOW_ADDON_TESTS.includes(basename(file, '.test.js')))
  run(process.execPath, ['--test', '--test-reporter=dot', ...files], { stdio: 'inherit' })
}
