// Installs what the tests need and runs them. --all adds the rest of the tests in real dsh, and --rest runs only those.
// Name files to run only those: `npm test -- __test__/host/web.test.js`.

import { basename } from 'node:path'
import { parseArgs } from 'node:util'
import { pack, testRust } from './lib/build.js'
import { ensureChromium } from './lib/chromium.js'
import { Profile } from './lib/dsh.js'
import { HOSTS, PYTEST } from './lib/hosts.js'
import { ensureDependencies, run, testsIn } from './lib/run.js'

/** They show loading, signals, the order of hooks, the sandbox and the reports. */
const EVERYDAY_IN_DSH = ['gate.test.js', 'reports.test.js']

const { values: tier, positionals: named } = parseArgs({
  options: { all: { type: 'boolean' }, rest: { type: 'boolean' } },
  allowPositionals: true,
})
const inDsh = (/** @type {boolean} */ isEveryday) =>
  testsIn('__test__/host').filter((file) => EVERYDAY_IN_DSH.includes(basename(file)) === isEveryday)
const everyday = tier.rest ? [] : [...inDsh(true), ...testsIn('__test__/addon'), ...testsIn('__test__/browser')]
const files = named.length > 0 ? named : [...everyday, ...(tier.all || tier.rest ? inDsh(false) : [])]

ensureDependencies()
if (named.length === 0 && !tier.rest) testRust()
for (const tool of [...HOSTS, PYTEST]) tool.install()
const tarball = pack()
const profiles = await Promise.all(HOSTS.map((host) => new Profile(host).add(tarball)))
const env = {
  ...process.env,
  INQUEST_CHROMIUM: ensureChromium(),
  INQUEST_TARBALL: tarball,
  INQUEST_HOMES: JSON.stringify(Object.fromEntries(profiles.map(({ host, home }) => [host.version, home]))),
}
run(process.execPath, ['--test', '--test-concurrency=2', '--test-reporter=spec', ...files], { stdio: 'inherit', env })
