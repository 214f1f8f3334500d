import assert from 'node:assert/strict'
import { test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { OLD_HOST } from '../../scripts/lib/hosts.js'
import { bash, startModel } from '../../scripts/lib/model.js'
import { startWeb, until } from '../../scripts/lib/web.js'
import { PROJECT, configured, installed } from '../support/runs.js'

const warm = { input: 100, cached: 4000, output: 5 }
const cold = { input: 4100, cached: 0, output: 5 }

test('the slash commands keep what the ring and a restart lose', async (t) => {
  const step = { calls: [bash('true')], usage: warm }
  const model = await startModel({
    long: [
      step,
      { status: 429 },
      step,
      step,
      { calls: [bash('npm test')], usage: warm },
      { text: 'Done.', usage: warm },
    ],
    later: [{ text: 'Hello.', usage: cold }],
  })
  t.after(model.close)
  const [profile, cwd] = [await installed(OLD_HOST, 'web'), scratch(PROJECT)]
  let web = await startWeb(profile, { cwd, model, rows: configured({ flight: { capacity: 2 } }) })
  t.after(() => web.stop())
  const id = await web.createSession(cwd)
  const answer = async (line, session = id) => (await web.command(session, line)).text
  const turn = async (name) => {
    await web.prompt(id, `[play:${name}]`)
    await until('the request', () => model.requests.some((request) => request.play === name))
    await web.idle(id)
  }
  await turn('long')
  assert.match(await answer('/flight list failed'), /^flight list · 1 of 1 request.*\n.* 429 .*derived$/)
  assert.match(await answer('/flight list'), /^flight list · 6 of 6 requests/)
  await web.stop()

  web = await startWeb(profile, { cwd, model })
  await turn('later')
  // The system prompt names the server's port, which is new.
  const systemOf = (name) => model.requests.findLast(({ play }) => play === name).body.messages[0].content
  assert.ok(systemOf('later').includes(web.url) && !systemOf('long').includes(web.url))
  assert.match(await answer('/flight explain'), /^flight \w+: cache miss of 4100 tokens: the system prompt changed/)
  const other = await web.createSession(cwd)
  assert.match(await answer('/audit-list', other), new RegExp(`\n${id} · FAIL · `))
  assert.match(await answer('/audit-list markdown', other), /^## \d sessions?, newest first/)
  // The page runs a command that has words after it only if the command says that it takes some.
  const commands = await web.call('commands/list', { args: { agentId: other } })
  assert.equal(commands.find(({ name }) => name === 'audit-list').input.hint, '[text|markdown|json]')
  const [headline] = (await answer(`/session-audit ${id}`, other)).split('\n')
  assert.ok(headline.startsWith(`FAIL · ${id.slice(0, 16)}: \`npm test\` failed`) && headline.length <= 80, headline)
  await web.prompt(other, 'Hello')
  await web.idle(other)
  await web.stop()

  web = await startWeb(profile, { cwd, model, rows: configured({ locale: 'zh' }) })
  assert.match(await answer('/audit-list'), /FAIL 未通过/)
  assert.match(await answer('/session-audit session-'), /^“session-”不唯一/)
  assert.match(await answer('/flight'), /已完成:正常结束.*缓存未命中（系统提示词）/)
})
