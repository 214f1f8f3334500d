import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { before, describe, test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { HOSTS } from '../../scripts/lib/hosts.js'
import { bash } from '../../scripts/lib/model.js'
import { inquest } from '../support/cli.js'
import { installed, play } from '../support/runs.js'

const FILES = ['report.json', 'junit.xml', 'events.ndjson']
const MANIFEST = `data:
  password: cGxhbnRlZA==
env:
  - name: DB_PASSWORD
    value: planted
`
const advice = (id) => `the config under \`id: ${id}\` does not apply here; move it to \`id: inquest\``

for (const host of HOSTS) {
  describe(`secrets in dsh ${host.version}`, () => {
    let profile
    before(async () => (profile = await installed(host)))

    test('a manifest reaches no file, however the tools number its lines', async () => {
      const calls = [
        ['read', { file_path: 'app.yml' }],
        ['grep', { pattern: '.', path: 'app.yml' }],
        bash('cat -n app.yml; grep -Hn -A1 -i password app.yml; exit 1'),
      ]
      const run = await play(profile, { main: [{ calls }] }, { cwd: scratch({ 'app.yml': MANIFEST }) })
      for (const result of run.results) assert.match(result, /planted/)
      for (const name of FILES) {
        assert.match(run.file(name), /value: \[REDACTED\]/, name)
        assert.doesNotMatch(run.file(name), /planted|cGxhbnRlZA/, name)
      }
    })

    test("a variable's value is masked in JSON, and a cache key is not masked", async () => {
      const env = { DB_PASSWORD: 'plan"ted\\plan', CACHE_KEY: 'master' }
      const cwd = scratch({ 'dump.json': JSON.stringify(['on master', env.DB_PASSWORD]) })
      const run = await play(profile, { main: [{ calls: [bash('cat dump.json; exit 1')] }] }, { cwd, env })
      for (const name of FILES) assert.match(run.file(name), /on master[^,]*,[^,]*\[REDACTED\]/, name)
    })

    test("config under a replaced plugin's row is named, from a flag or the profile", async () => {
      const own = await installed(host)
      const rows = [{ id: 'headless-json', config: { redact: { args: 'hide' } } }]
      writeFileSync(join(own.home, 'profiles/headless/cordis.patch.yml'), JSON.stringify(rows))
      const flagged = [
        { id: 'request-flight-recorder', config: { capacity: 4 } },
        { id: 'session-audit', disabled: true },
      ]
      const run = await play(own, { main: [] }, { rows: flagged })
      assert.equal(run.status, 0)
      assert.deepEqual(
        run.stderr.split('\n').filter((line) => line.startsWith('dsh-inquest')),
        ['headless-json', 'request-flight-recorder'].map((id) => `dsh-inquest: warning: ${advice(id)}`),
      )
      assert.ok(inquest(['doctor', '--home', own.home]).stdout.includes(advice('headless-json')))
    })
  })
}
