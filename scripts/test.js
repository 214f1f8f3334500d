// Installs what the tests need and runs them. With --all, that is every test on both hosts.
// Name files to run only those: `npm test -- __test__/host/web.test.js`.

import { basename } from 'node:path'
import { pack, testRust } from './lib/build.js'
import { ensureChromium } from './lib/chromium.js'
import { Profile } from './lib/dsh.js'
import { HOSTS, PYTEST } from './lib/hosts.js'
import { ensureDependencies, run, testsIn } from './lib/run.js'

/** They show loading, signals, the order of hooks and each feature once. */
const EVERYDAY_HOST_TESTS = ['gate.test.js', 'reports.test.js']

const named = process.argv.slice(2).filter((word) => word !== '--all')
const isWanted = (/** @type {string} */ file) =>
  process.argv.includes('--all') || EVERYDAY_HOST_TESTS.includes(basename(file))
ensureDependencies()
if (named.length === 0) testRust()
for (const each of [...HOSTS, PYTEST]) each.install()
const tarball = pack()
const profiles = await Promise.all(HOSTS.map((host) => new Profile(host).add(tarball)))
const env = {
  ...process.env,
  INQUEST_CHROMIUM: ensureChromium(),
  INQUEST_TARBALL: tarball,
  INQUEST_HOMES: JSON.stringify(Object.fromEntries(profiles.map(({ host, home }) => [host.version, home]))),
}
const usual = [
  ...testsIn('__test__/host').filter(isWanted),
  ...testsIn('__test__/addon'),
  ...testsIn('__test__/browser'),
]
run(
  process.execPath,
  ['--test', '--test-concurrency=2', '--test-reporter=spec', ...(named.length > 0 ? named : usual)],
  { stdio: 'inherit', env },
)
