// Runs one table of scenarios on both versions of dsh, on Claude Code and on Codex, with no network. Linux only.
// Words filter the tests by name. With UPDATE_GENERATED=1 it also records the fixtures that `npm test` reads.

import { WITHOUT_NETWORK, installAgents } from './lib/agents.js'
import { pack } from './lib/build.js'
import { HOSTS } from './lib/hosts.js'
import { ensureDependencies, run, testsIn } from './lib/run.js'

if (process.platform !== 'linux') throw new Error('only Linux can take the network away from the agents')
ensureDependencies()
installAgents()
for (const host of HOSTS) host.install()
const env = { ...process.env, INQUEST_TARBALL: pack() }
const filters = process.argv.slice(2).map((word) => `--test-name-pattern=${word}`)
const [command, ...words] = WITHOUT_NETWORK
const tests = [process.execPath, '--test', '--test-reporter=spec', ...filters, ...testsIn('__test__/agents')]
run(command, [...words, ...tests], { stdio: 'inherit', env })
