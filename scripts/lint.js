import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { buildAddon } from './lib/build.js'
import { CHECKOUT, ensureDependencies, run } from './lib/run.js'

ensureDependencies()
run('cargo', ['fmt', '--all', '--check'])
run('cargo', ['clippy', '--locked', '--workspace', '--all-targets', '--', '--deny', 'warnings'])
run('npm', ['exec', '--no', '--', 'oxlint', '--deny-warnings'])
run('npm', ['exec', '--no', '--', 'prettier', '--check', '--log-level', 'warn', '.'])
// The shim is checked against the declarations that the build writes.
if (!existsSync(join(CHECKOUT, 'js/native/binding.d.cts'))) buildAddon()
run('npm', ['exec', '--no', '--', 'tsc'])
