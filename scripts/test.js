// Installs what the tests need and runs them all. Name files to run only those: `npm test -- __test__/host/web.test.js`.

import { pack, testRust } from './lib/build.js'
import { ensureChromium } from './lib/chromium.js'
import { HOSTS } from './lib/hosts.js'
import { ensureDependencies, run, testsIn } from './lib/run.js'

const named = process.argv.slice(2)
ensureDependencies()
if (named.length === 0) testRust()
for (const host of HOSTS) host.install()
const env = { ...process.env, INQUEST_CHROMIUM: ensureChromium(), INQUEST_TARBALL: pack() }
const files = named.length > 0 ? named : ['__test__/addon', '__test__/host', '__test__/browser'].flatMap(testsIn)
run(process.execPath, ['--test', '--test-reporter=spec', ...files], { stdio: 'inherit', env })
