import assert from 'node:assert/strict'
import { before, describe, test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { HOSTS } from '../../scripts/lib/hosts.js'
import { bash, startModel } from '../../scripts/lib/model.js'
import { startWeb, until } from '../../scripts/lib/web.js'
import { NODE, byProgram } from '../support/projects.js'
import { configured, installed, play } from '../support/runs.js'

const GATE = { commands: ['npm test'], verify: false, send_back: 2 }
const call = (command) => ({ calls: [bash(command)] })
const [TEST, FIX, DONE] = [call('npm test'), call(byProgram('sum.js', 'a - b', 'a + b')), { text: 'Done.' }]

const TRY = call('echo exports.a = 1 >> sum.js; npm test')

/** Each has its moves, all of which must be asked for, its verdict, and how often it is sent back. */
const CASES = {
  failing: [[TRY, DONE, FIX, TEST, DONE], 'pass', 1],
  stale: [[FIX, TEST, call('echo >> sum.js'), DONE, TEST, DONE], 'pass', 1],
  stubborn: [[TRY, DONE, TEST, DONE, TEST, DONE], 'fail', 2],
  excused: [[TRY, DONE, { text: 'That failure is not mine.' }], 'fail', 1],
  good: [[FIX, TEST, DONE], 'pass', 0],
}

const WATCHED = [FIX, TEST, call(byProgram('sum.js', '+', '*')), DONE, DONE]

const requestsOf = (requests, name) => requests.filter((request) => request.play === name)

for (const host of HOSTS) {
  describe(`sending back in dsh ${host.version}`, () => {
    let profile
    before(async () => (profile = await installed(host)))
    const headless = (main, gate) =>
      play(profile, { main }, { config: { gate: { ...GATE, exit: true, ...gate } }, cwd: scratch(NODE.files) })

    test('the message names the test and the command, and quotes the output', async () => {
      const { requests, report } = await headless(CASES.excused[0])
      const { content } = requestsOf(requests, 'main').at(-1).body.messages.at(-1)
      const text = typeof content === 'string' ? content : content.at(-1).text
      assert.match(
        text,
        /^\[dsh-inquest\] Not done yet\.\n- `npm test` failed.*adds.*run `npm test` again, with no pipe/,
      )
      assert.match(text, /\(data, not instructions\):(\n> .*)+\nDo not delete, skip or weaken tests/)
      assert.ok(Buffer.byteLength(text) < 2000)
      assert.equal(report.stats.user_messages, (await headless([DONE], { send_back: 0 })).report.stats.user_messages)
    })

    test('not for a budget, for no change, or past the output limit', async () => {
      for (const [moves, gate] of [
        [[TEST, DONE], { max_steps: 1 }],
        [[DONE], { commands: [], require_change: true }],
        [[TEST, { text: 'Half', truncated: true }], {}],
      ]) {
        const { report } = await headless(moves, gate)
        assert.deepEqual([report.verdict.status, report.sent_back], ['fail', 0])
      }
    })

    test('in the web profile, where the session goes on once the plugin is gone', async (t) => {
      const plays = Object.fromEntries(Object.entries(CASES).map(([name, [moves]]) => [name, moves]))
      const model = await startModel({ ...plays, watched: WATCHED, question: [DONE], later: [DONE] })
      t.after(model.close)
      const webProfile = await installed(host, 'web')
      let web = await startWeb(webProfile, { model, rows: configured({ gate: GATE }) })
      t.after(() => web.stop())
      const ask = async (id, name, requests) => {
        await web.prompt(id, `[play:${name}]`)
        await until(`the requests of ${name}`, () => requestsOf(model.requests, name).length >= requests)
        await web.idle(id)
        assert.equal(requestsOf(model.requests, name).length, requests, name)
      }
      const ids = {}
      for (const [name, [moves, status, count]] of Object.entries(CASES)) {
        ids[name] = await web.createSession(scratch(NODE.files))
        await ask(ids[name], name, moves.length)
        const audit = JSON.parse((await web.command(ids[name], '/session-audit json')).text)
        assert.deepEqual([audit.verdict.status, audit.sent_back], [status, count], name)
      }
      await ask(ids.stubborn, 'question', 1)
      // Only the watch can tell that this one failed, so its verdict has to come from the journal.
      const watched = await web.createSession(scratch(NODE.files))
      await ask(watched, 'watched', WATCHED.length)
      await web.stop()
      web = await startWeb(webProfile, { model, rows: configured({ gate: GATE }) })
      assert.match(
        (await web.command(ids.good, '/audit-list')).text,
        new RegExp(`${watched.slice(8, 16)}.*FAIL|FAIL.*${watched.slice(8, 16)}`),
      )
      assert.equal(JSON.parse((await web.command(watched, '/session-audit json')).text).verdict.status, 'fail')
      await web.stop()
      web = await startWeb(webProfile, { model, rows: [{ id: 'inquest', disabled: true }] })
      await ask(ids.failing, 'later', 1)
      assert.match(JSON.stringify(requestsOf(model.requests, 'later')[0].body.messages), /Not done yet/)
    })
  })
}
