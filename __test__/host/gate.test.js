// What only real dsh can show of the gate: the order of its hooks, its shell service and its sandbox.

import assert from 'node:assert/strict'
import { execSync, spawnSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { before, describe, test } from 'node:test'
import { HOSTS } from '../../scripts/lib/hosts.js'
import { bash } from '../../scripts/lib/model.js'
import { CHECKOUT } from '../../scripts/lib/run.js'
import { until } from '../../scripts/lib/web.js'
import { headline, repository } from '../support/agent.js'
import { inquest } from '../support/cli.js'
import { NODE, byProgram } from '../support/projects.js'
import { installed, play } from '../support/runs.js'

const GATE = { verify: false, commands: ['npm test'], protect: ['.github'], require_change: true }
const VERIFIED = { ...GATE, verify: true }
const call = (command) => ({ calls: [bash(command)] })
const [TEST, FIX, DONE] = [call('npm test'), call(byProgram('sum.js', 'a - b', 'a + b')), { text: 'Done.' }]
const withScript = (script) => repository(NODE.files, { before: byProgram('package.json', 'node --test', script) })
const lacksSandbox = spawnSync('bwrap', ['--ro-bind', '/', '/', 'true']).status !== 0 && 'needs bubblewrap'

for (const host of HOSTS) {
  describe(`the gate in dsh ${host.version}`, () => {
    let profile
    before(async () => (profile = await installed(host)))
    const run = (main, gate, launch) =>
      play(profile, typeof main === 'function' ? main : { main }, {
        config: { gate },
        cwd: repository(NODE.files),
        ...launch,
      })

    test('a program breaks the code after the pass, and a later audit still says so', async () => {
      const { status, report } = await run([FIX, TEST, call(byProgram('sum.js', '+', '*')), DONE], GATE)
      assert.deepEqual([status, report.changes.source], [5, 'workspace'])
      assert.match(headline(report), /code changed after it passed/)
      const later = inquest(['render', report.session.id, '--home', profile.home, '--format', 'json'])
      assert.deepEqual(JSON.parse(later.stdout).verdict, report.verdict)
    })

    test('our own failure is quoted to the agent, which mends it without running anything', async () => {
      const { status, stderr, requests, report } = await run([call('echo >> sum.js'), DONE, FIX, DONE], {
        ...VERIFIED,
        send_back: 2,
      })
      assert.deepEqual([status, report.sent_back, report.stats.user_messages > 0], [0, 1, true], stderr)
      assert.match(stderr, /running `npm test` before the first change/)
      assert.match(JSON.stringify(requests.at(-1).body.messages), /Not done yet.*adds.*data, not instructions/)
    })

    test('under workspace-write, our runs get no key and write nowhere else', { skip: lacksSandbox }, async (t) => {
      // The sandbox has a temporary folder of its own, so the file lies elsewhere.
      const outside = join(CHECKOUT, `target/escaped-${host.version}`)
      t.after(() => rmSync(outside, { force: true }))
      const cwd = withScript(`touch ${outside}; echo key=$DEEPSEEK_API_KEY >> keys.log; node --test`)
      const { report } = await run([call(NODE.skip), DONE], VERIFIED, {
        cwd,
        env: { DSH_PERMISSION_MODE: 'workspace-write' },
      })
      assert.match(headline(report), /^fail: `.*adds` failed at the start/)
      assert.deepEqual([existsSync(outside), readFileSync(join(cwd, 'keys.log'), 'utf8')], [false, 'key=\nkey=\n'])
    })

    for (const [name, status] of [
      ['SIGTERM', 130],
      ['SIGKILL', 'SIGKILL'],
    ]) {
      test(`${name} during our run on the copy leaves no green file, and the workspace as it was`, async () => {
        // Without its first slash, the path cannot be taken for one that should lead into the copy.
        const cwd = withScript('test $PWD = /$WORKSPACE || { touch /$WORKSPACE/.git/copied; sleep 4; }; node --test')
        const plays = (signal) => {
          void until('the run on the copy', () => existsSync(join(cwd, '.git/copied'))).then(() => signal(name))
          // A change to tests alone needs no run on the copy.
          return { main: [call(`${NODE.skip}; echo exports.a=1 >> sum.js`), DONE] }
        }
        const ended = await run(plays, VERIFIED, { cwd, env: { WORKSPACE: cwd.slice(1), TMPDIR: profile.home } })
        assert.deepEqual([ended.status, ended.report.verdict.status], [status, 'fail'])
        assert.equal(String(execSync('git status --short', { cwd })), ' M sum.js\n M sum.test.js\n')
      })
    }
  })
}
