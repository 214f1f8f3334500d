// The Rust tests, and the addon's on a debug build: no host, browser or optimiser. Words filter the Rust tests by name,
// and leave the addon's out: `npm run test:quick -- checks_passed`.

import { buildAddon } from './lib/build.js'
import { ensureDependencies, run, testsIn } from './lib/run.js'

const filters = process.argv.slice(2)
run('cargo', ['test', '--locked', '--quiet', '--', ...filters], { stdio: 'inherit' })
if (filters.length === 0) {
  ensureDependencies()
  buildAddon({ flags: [] })
  run(process.execPath, ['--test', '--test-reporter=dot', ...testsIn('__test__/addon')], { stdio: 'inherit' })
}
