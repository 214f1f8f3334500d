// What git starts for us while `verify` reads a change.

import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { repository } from '../support/agent.js'
import { inquest } from '../support/cli.js'

test("the repository's filters run, and get no secret", () => {
  const cwd = repository({ 'a.js': '1\n', 'inquest.yml': 'gate: { commands: ["true"] }\n' })
  const filter = (name) => `git config filter.mark.${name} 'echo ${name} $SHOP_API_KEY $SHOP_NAME >> .git/seen; cat'`
  execSync(`${filter('clean')}; ${filter('smudge')}; echo '*.js filter=mark' > .gitattributes; echo 2 > a.js`, { cwd })
  const env = { SHOP_API_KEY: 'Zq8madeUp22yZq8madeUp22y', SHOP_NAME: 'corner' }
  inquest(['verify', '--base', 'HEAD', '--config', 'inquest.yml'], { cwd, env })
  const seen = readFileSync(join(cwd, '.git/seen'), 'utf8').trim().split('\n')
  assert.deepEqual(new Set(seen), new Set(['clean corner', 'smudge corner']))
})
