import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as delay } from 'node:timers/promises'
import { scratch } from '../../scripts/lib/dsh.js'
import { HOSTS, OLD_HOST } from '../../scripts/lib/hosts.js'
import { bash, startModel } from '../../scripts/lib/model.js'
import { startWeb, until } from '../../scripts/lib/web.js'
import { PROJECT, configured, installed } from '../support/runs.js'

test('the slash commands in the web profile, before and after a restart', async (t) => {
  const model = await startModel({
    first: [{ status: 500 }, { delayMs: 1100, calls: [bash('npm test')] }, { text: 'Done.' }],
    cancelled: [{ text: 'Let me think', stalls: true }],
    refused: [{ status: 401 }],
  })
  t.after(model.close)
  const [profile, cwd] = [await installed(OLD_HOST, 'web'), scratch(PROJECT)]
  // Sessions are looked for where the host keeps them, and not where it would by default.
  const moved = { id: 'session-persistence-jsonl', config: { root: scratch() } }
  let web = await startWeb(profile, { cwd, model, rows: [moved] })
  t.after(() => web.stop())
  const id = await web.createSession(cwd)
  const answer = async (line, session = id) => (await web.command(session, line)).text
  assert.match(await answer('/flight'), /no flight records yet/)
  for (const name of ['first', 'cancelled', 'refused']) {
    await web.prompt(id, `[play:${name}]`)
    await until('the request', () => model.requests.some((request) => request.play === name))
    if (name === 'cancelled') {
      await delay(300)
      assert.match(await answer('/flight'), /^flight \w{8} · running/)
      assert.match(
        await answer('/session-audit'),
        /^FAIL: `npm test` failed.*unknown evidence-complete: the turn is still running/s,
      )
      await web.call('session.cancel', { sessionId: id })
    }
    await web.idle(id)
  }
  assert.ok(!existsSync(join(cwd, 'dsh-output')))

  async function checkFlight(mark) {
    const rows = (await answer('/flight list')).split('\n')
    t.diagnostic(rows.join('\n'))
    const [refused, cancelled, , slow, failed] = rows.slice(1).map((row) => row.slice(0, 8))
    const expected = [
      ['list', /^flight list · 5 of 5 requests, newest first · 3 failed\n/],
      [
        '',
        new RegExp(`^flight ${refused} · threw:error AUTH 401 · total \\d+ms${mark}\nturn 3 · step 1 · attempt 1\n`),
      ],
      [
        `show ${slow}`,
        /outcome finished:tool-calls · ttft 1\d{3}ms · total \d+ms · tokens 50 in \/ 7 out · cache 900 read \(95% hit\)/,
      ],
      ['list failed 2', new RegExp(`^flight list · 2 of 3 .*\n${refused} .*\n${cancelled} .*$`)],
      ['list slow', new RegExp(`\n${slow} · turn 1 · step 1 · attempt 2`)],
      ['list truncated', /^flight list · none match/],
      [`explain ${failed}`, /^flight \w+: SERVER 500, the provider had a server error/],
      [`explain ${cancelled}`, /^flight \w+: the stream was cancelled/],
      [`diff ${failed} ${slow}`, /^flight diff (?!.*added).*outcome\.kind: threw → finished/s],
      ['diff', new RegExp(`^flight diff ${cancelled} → ${refused}`)],
      ['stats', /^flight stats · 5 requests · success ratio 40%/],
      ['health', new RegExp(`^flight health · ok · captured ${mark ? 0 : 5} `)],
      ['list 99', /^usage: \/flight list .* from 1 to 20$/],
    ]
    for (const [words, pattern] of expected) assert.match(await answer(`/flight ${words}`), pattern)
  }
  await checkFlight('')
  const before = await answer('/session-audit json')
  assert.deepEqual(JSON.parse(before).execution.turnEndReasons, { aborted: 1, completed: 1, error: 1 })
  assert.doesNotMatch((await web.stop()).stderr, /dsh-inquest/)

  web = await startWeb(profile, { cwd, model, rows: [moved] })
  const other = await web.createSession(cwd)
  assert.deepEqual(
    JSON.parse(await answer(`/session-audit json ${id.slice(0, 14)}`, other)).verdict,
    JSON.parse(before).verdict,
  )
  assert.match(await answer('/audit-list', other), new RegExp(`\n${id} · \\S+.* ago · error · `))
  assert.match(await answer('/session-audit xml', other), /not found.*text, markdown, json/)
  assert.match(await answer('/session-audit markdown'), /^## FAIL: the run ended in an error \(AUTH 401\)/)
  await checkFlight(' · derived')
  await web.stop()

  web = await startWeb(profile, { cwd, model, rows: [moved, ...configured({ locale: 'zh' })] })
  assert.match(await answer('/session-audit'), /^FAIL 未通过: 运行因错误而结束/)
  assert.match(await answer('/flight stats'), /^飞行记录统计 · 5 个请求/)
})

for (const host of HOSTS) {
  test(`the tab's data and the slash commands on dsh ${host.version}`, async (t) => {
    const model = await startModel({ main: [{ calls: [bash('npm test')] }, { text: 'All done.' }] })
    t.after(model.close)
    const [profile, cwd] = [await installed(host, 'web'), scratch(PROJECT)]
    let web = await startWeb(profile, { cwd, model })
    t.after(() => web.stop())
    const sessionId = await web.createSession(cwd)
    await web.prompt(sessionId, '[play:main]')
    await until('the last request', () => model.requests.filter((request) => request.play === 'main').length === 2)
    await web.idle(sessionId)

    const ask = async (question) => {
      const { type, rpcId, result } = await (await web.askTab(question)).json()
      assert.deepEqual([type, rpcId], ['server-response', 'tab'])
      return result
    }
    const words = async (question) => (await ask(question)).value.html.replace(/<style>.*<\/style>|<[^>]*>/gs, '')
    assert.match(await words({ sessionId }), /FAIL npm test failed.*All done\./s)
    const { version } = (await ask({ sessionId })).value
    assert.deepEqual(await ask({ sessionId, version }), { ok: true, value: { version } })
    assert.match(await words({ sessionId, language: 'zh' }), /FAIL 未通过.*结果已完成/s)
    assert.match((await ask({ sessionId: 'session-absent', language: 'zh' })).error.message, /^找不到会话/)
    assert.equal((await web.askTab({ sessionId }, { origin: 'http://other.example' })).status, 403)

    const answer = async (line) => (await web.command(sessionId, line)).text
    assert.match(await answer('/session-audit'), /^FAIL: `npm test` failed/)
    assert.match(await answer('/flight stats'), /^flight stats · 2 requests/)
    await until('the session to be listed', async () => (await answer('/audit-list')).includes(sessionId))

    const branch = await words({ sessionId: await web.branch(sessionId) })
    assert.match(branch, /UNKNOWN this branch has no work of its own yet/)
    assert.ok(branch.includes(`This is a branch of ${sessionId}. The history that it inherited is not judged here.`))

    const timeOf = (page) => page.match(/Time(.+?)Steps/)[1]
    const worked = timeOf(await words({ sessionId }))
    assert.doesNotMatch((await web.stop()).stderr, /dsh-inquest/)
    web = await startWeb(profile, { cwd, model })
    await answer('/session-audit')
    assert.equal(timeOf(await words({ sessionId })), worked)
  })
}
