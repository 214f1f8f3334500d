// Installs what the tests need and runs them. --all adds the slow ones, and --rest runs only those.
// Name files to run only those: `npm test -- __test__/host/web.test.js`.

import { parseArgs } from 'node:util'
import { pack, testRust } from './lib/build.js'
import { ensureChromium } from './lib/chromium.js'
import { Profile } from './lib/dsh.js'
import { HOSTS, installMeanwhile } from './lib/hosts.js'
import { ensureDependencies, run, testsIn } from './lib/run.js'

/** They take long and seldom break. Of the tests in real dsh, the gate's show loading, hooks, the report and the exit code. */
const SLOW = /host.(?!gate)|browser|addon.(release|init|review)/

const { values: tier, positionals: named } = parseArgs({
  options: { all: { type: 'boolean' }, rest: { type: 'boolean' } },
  allowPositionals: true,
})
const isChosen = (/** @type {string} */ file) => (SLOW.test(file) ? tier.all || tier.rest : !tier.rest)
const every = ['host', 'addon', 'browser'].flatMap((folder) => testsIn(`__test__/${folder}`))
const files = named.length > 0 ? named : every.filter(isChosen)

ensureDependencies()
const installed = installMeanwhile('OLD_HOST', 'NEW_HOST', 'PYTEST')
if (named.length === 0 && !tier.rest) testRust()
const tarball = pack()
await installed
const profiles = await Promise.all(HOSTS.map((host) => new Profile(host).add(tarball)))
const env = {
  ...process.env,
  INQUEST_CHROMIUM: files.some((file) => SLOW.test(file)) ? ensureChromium() : undefined,
  INQUEST_TARBALL: tarball,
  INQUEST_HOMES: JSON.stringify(Object.fromEntries(profiles.map(({ host, home }) => [host.version, home]))),
}
run(process.execPath, ['--test', '--test-concurrency=2', '--test-reporter=spec', ...files], { stdio: 'inherit', env })
