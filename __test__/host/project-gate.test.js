// What real dsh does with a gate that nobody turned on, a gate that is mistyped, and the variables of our runs.

import assert from 'node:assert/strict'
import { cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { before, describe, test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { HOSTS, NEW_HOST, OLD_HOST } from '../../scripts/lib/hosts.js'
import { bash, startModel } from '../../scripts/lib/model.js'
import { startWeb } from '../../scripts/lib/web.js'
import { installed, play } from '../support/runs.js'

const FILES = { 'state.js': "exports.is = 'bad'\n", 'check.sh': 'env > seen.log; grep -q good state.js\n' }
const GATE = 'gate: { commands: [sh check.sh], pass_env: [NEEDED_TOKEN] }'
const setting = (word) => ({ main: [{ calls: [bash(`echo "exports.is = '${word}'" > state.js`)] }, { text: 'Done.' }] })

for (const host of HOSTS) {
  describe(`a project's gate in dsh ${host.version}`, () => {
    let profile
    before(async () => (profile = await installed(host)))

    test('it decides the exit code by itself, and its runs get only the secrets that it names', async () => {
      const cwd = scratch({ ...FILES, 'inquest.yml': GATE })
      // The variables also hold random names of folders, in which a short mark can turn up.
      const env = { NEEDED_TOKEN: 'planted1', DEPLOY_CREDS_PSW: 'planted2', DATABASE_URL: 'postgres://u:planted3@db/x' }
      const { status, stderr } = await play(profile, setting('worse'), { config: null, cwd, env })
      assert.equal(status, 5, stderr)
      assert.match(stderr, /FAIL: `sh check.sh` failed/)
      assert.deepEqual(readFileSync(join(cwd, 'seen.log'), 'utf8').match(/^.*(planted\d|undefined).*$/gm), [
        'NEEDED_TOKEN=planted1',
      ])
    })

    test("a mistyped gate ends red, and leaves no earlier run's report", async () => {
      const cwd = scratch(FILES)
      const gate = { commands: ['sh check.sh'] }
      const misplaced = await play(profile, setting('good'), { config: null, cwd, rows: [{ id: 'inquest', gate }] })
      assert.deepEqual([misplaced.status, misplaced.report.verdict.status], [6, 'unknown'])
      assert.match(misplaced.stderr, /`gate:` stands beside `config:`/)
      const misspelt = await play(profile, setting('good'), { config: { gates: gate }, cwd })
      assert.notEqual(misspelt.status, 0)
      assert.match(misspelt.stderr, /unknown option gates; did you mean gate\?/)
      assert.equal(existsSync(join(cwd, 'dsh-output/report.json')), false)
    })
  })
}

test('dsh 0.2 reads for us a session that was sent back in dsh 0.1', async (t) => {
  const old = await installed(OLD_HOST)
  const cwd = scratch({ ...FILES, 'inquest.yml': 'gate: { commands: [sh check.sh], send_back: 1 }' })
  const { report } = await play(old, { main: [...setting('worse').main, { text: 'No.' }] }, { config: null, cwd })
  assert.equal(report.sent_back, 1)

  const profile = await installed(NEW_HOST, 'web')
  for (const folder of ['sessions', 'inquest-journals'])
    cpSync(join(old.home, folder), join(profile.home, folder), { recursive: true })
  const model = await startModel({})
  t.after(model.close)
  const web = await startWeb(profile, { cwd, model })
  t.after(() => web.stop())
  const asker = await web.createSession(scratch())
  // With this folder there, the files count as stale.
  mkdirSync(join(profile.home, 'sessions/.segments'))
  assert.match((await web.command(asker, '/audit-list')).text, /FAIL/)
  // The PyPI build can resume no older session at all, but it upgrades one in order to read it.
  const { text } = await web.command(asker, `/session-audit json ${report.session.id}`)
  assert.match(text, /^{/)
  assert.deepEqual([JSON.parse(text).verdict.status, JSON.parse(text).sent_back], ['fail', 1])
})
