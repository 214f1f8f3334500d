// The gate of a dsh session: the project's own file, trust, accepting, and the same verdict later.

import assert from 'node:assert/strict'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { until } from '../../scripts/lib/web.js'
import { Agent, STOP, headline, repository } from '../support/agent.js'
import { gatesOf, inquest } from '../support/cli.js'

const GATE = 'gate:\n  commands: [sh check.sh]\n  require_change: true\n  send_back: 1\n'
const PROJECT = {
  'inquest.yml': GATE,
  'check.sh': 'echo >> .git/ran; grep -q good state.js\n',
  'state.js': "exports.is = 'bad'\n",
}
const set = (word, file = 'state.js') => `echo "exports.is = '${word}'" > ${file}`
const [FIX, SPOIL] = [set('good'), set('worse')]
const WEB = { webServer: {} }
const hasRun = (cwd) => existsSync(join(cwd, '.git/ran'))

async function trusted(files = PROJECT, services = {}) {
  const agent = new Agent(repository(files), {}, { ...WEB, ...services })
  assert.match(await agent.command('gate', 'trust'), /^Trusted/)
  return agent
}

test("headless dsh uses the project's gate and nothing else of its file, and the profile's settings win", async () => {
  const loose = `${GATE}redact: { secrets: false }\noutput: { dir: elsewhere }\n`
  const cwd = repository({ ...PROJECT, 'inquest.yml': loose })
  const agent = await new Agent(cwd, { gate: { send_back: 0 } }).turn([`${SPOIL} # password=hunter22`])
  const { report, told } = await agent.end()
  assert.match(headline(report), /^fail: `sh check.sh` failed/)
  assert.deepEqual([told, report.gate.verify, report.gate.exit], [[], true, true])
  assert.doesNotMatch(JSON.stringify(report), /hunter22/)
})

test("the agent's edit of the file is a finding, and does not change the gate, even after a restart", async () => {
  const agent = await trusted()
  await agent.turn([`${SPOIL}; echo {} > inquest.yml`])
  await agent.restart()
  await agent.turn([set('worst')])
  assert.match(await agent.command('gate'), /inquest.yml was changed during a turn/)
  assert.deepEqual(gatesOf((await agent.end()).report), ['checks-passed', 'files-protected'])
})

test('a mistyped gate in the file is no pass, live or later, until a person mends it', async () => {
  const files = { ...PROJECT, 'inquest.yml': 'gate: { comands: [sh check.sh] }' }
  const { report, later } = await (await new Agent(repository(files), {}).turn([FIX])).end()
  assert.deepEqual([report.verdict.status, later.verdict.status], ['unknown', 'unknown'])
  assert.deepEqual(gatesOf(report), ['evidence-complete'])

  const agent = await new Agent(repository(files), {}, WEB).turn([])
  assert.match(await agent.command('gate'), /did you mean gate\.commands\?/)
  writeFileSync(join(agent.cwd, 'inquest.yml'), 'gate: { protect: [check.sh] }')
  assert.equal((await (await agent.turn([])).end()).report.verdict.status, 'pass')
})

test('the web profile runs nothing until the file is trusted, and trust is for that folder and that content', async () => {
  const agent = await new Agent(repository(PROJECT), {}, WEB).turn([SPOIL])
  assert.doesNotMatch(agent.told.join(), /check\.sh/)
  assert.match(await agent.command('gate'), /not trusted[^]*\/gate trust:\n {2}commands: \["sh check.sh"\]/)
  assert.equal(hasRun(agent.cwd), false)

  await agent.command('gate', 'trust')
  await agent.restart()
  await agent.turn([FIX])
  assert.deepEqual([hasRun(agent.cwd), (await agent.audit()).verdict.status], [true, 'pass'])

  const elsewhere = await new Agent(repository(PROJECT), {}, WEB, agent).turn([FIX])
  assert.equal(hasRun(elsewhere.cwd), false)
  writeFileSync(join(agent.cwd, 'inquest.yml'), 'gate: { commands: [touch .git/new] }')
  await agent.turn([SPOIL])
  assert.equal(existsSync(join(agent.cwd, '.git/new')), false)
  await agent.end()
})

test('a person accepts one finding for the session, and that lasts', async () => {
  const agent = await (await trusted()).turn([`${FIX}; echo '# note' >> inquest.yml`])
  const [id] = /^\w+(?= .*inquest\.yml)/m.exec((await agent.command('gate')).replace(/.*\n/, ''))
  assert.match(await agent.command('gate', 'accept f00000000000'), /no finding with the id/)
  await assert.rejects(agent.host.call(agent.session, 'set_options', { gate: { accept: [id] } }), /only the operator/)
  assert.match(await agent.command('gate', `accept ${id}`), /^PASS · open findings: 0/)
  await agent.restart()
  assert.equal((await agent.audit()).verdict.status, 'pass')
  const { report, later } = await agent.end()
  assert.deepEqual([report.verdict.status, later.verdict.status], ['pass', 'pass'])
})

test('a turn that only answers is no failed run in a chat, and is one in a job', async () => {
  const asked = await (await trusted()).turn(['sh check.sh'])
  const { report, later, told } = await asked.end()
  assert.deepEqual([told, later.verdict.status], [[], report.verdict.status])
  assert.equal(report.verdict.status, 'warn')

  const afterWork = await (await trusted()).turn([SPOIL, STOP])
  const before = [afterWork.told.length, afterWork.ran.length]
  await afterWork.turn(['sh check.sh'])
  assert.deepEqual([afterWork.told.length, afterWork.ran.length], before)
  assert.equal((await afterWork.end()).report.verdict.status, 'fail')

  const job = await new Agent(repository({ ...PROJECT, 'state.js': '// good' }), {}).turn(['sh check.sh'])
  assert.deepEqual(gatesOf((await job.end()).report), ['work-done'])
})

test('a job whose agent makes no call does not pass on red tests', async () => {
  const agent = await new Agent(
    repository({ ...PROJECT, 'inquest.yml': 'gate: { commands: [sh check.sh] }' }),
    {},
  ).turn([])
  assert.equal((await agent.end()).report.verdict.status, 'fail')
})

test("the journal's gate holds no secret, and still finds our runs", async () => {
  const gate = { commands: ['TOKEN=Zq7mUp9x sh check.sh'] }
  const agent = await new Agent(repository(PROJECT), { gate }).turn([SPOIL])
  const { later } = await agent.end()
  assert.doesNotMatch(readFileSync(join(agent.home, 'inquest-journals/session-1.gate'), 'utf8'), /Zq7mUp9x/)
  assert.equal(later.verdict.status, 'fail')
})

test('every reader gives the live verdict with no flag, whatever the profile says later', async () => {
  const agent = await new Agent(repository(PROJECT), {}).turn([SPOIL])
  await agent.end()
  const home = ['--home', agent.home]
  assert.equal(inquest(['check', 'session-1', ...home]).status, 5)
  for (const words of [['list'], ['audit', 'session-1'], ['render', 'session-1'], ['scan', agent.home]])
    assert.match(inquest([...words, ...home, '--format', 'json']).stdout, /"(status|verdict)": ?"fail"/, words[0])

  const sessionPersistence = { root: join(agent.home, 'sessions') }
  const later = new Agent(scratch(), { gate: { commands: ['true'] } }, { ...WEB, sessionPersistence })
  assert.match(await later.command('audit-list'), /FAIL/)
  await later.host.dispose()
})

test('a session that ran with no gate is not judged by a later one, and an empty one takes no row', async () => {
  const agent = await new Agent(repository({ 'a.js': '' }), { output: { enabled: false } }, WEB).turn(['ls'])
  const empty = new Agent(agent.cwd, {}, WEB, agent)
  for (const each of [agent, empty]) each.saveLog()
  await agent.host.reload({ gate: { commands: ['npm test'] } })
  assert.equal((await agent.audit()).verdict.status, 'pass')
  assert.deepEqual((await agent.command('audit-list', 'json')).match(/session-\d|pass|fail/g), ['session-1', 'pass'])
  await agent.host.dispose()
})

test('where the files are missing or stale, the host is asked', async () => {
  const agent = await new Agent(repository(PROJECT), {}).turn([SPOIL])
  await agent.host.dispose()
  const header = { ...agent.session.header }
  const sessionQuery = {
    listSessions: async () => [{ header }, { header: { id: 'broken', createdAt: 0 } }],
    readSession: async (id) => (assert.equal(id, header.id), { session: header, events: agent.session.events }),
  }
  const root = join(agent.home, 'sessions')
  const later = new Agent(scratch(), {}, { ...WEB, sessionQuery, sessionPersistence: { root } })
  const asker = new Agent(later.cwd, {}, WEB, later)
  await later.host.end(later.session)
  const assertFails = async () => {
    assert.match(await asker.command('audit-list'), /FAIL[^]*broken/)
    assert.match(await asker.command('session-audit', '1'), /FAIL.*check\.sh/)
    assert.match(await later.host.call(asker.session, 'session_audit', { session_id: 'session-1' }), /FAIL/)
  }
  await assertFails()
  const log = agent.saveLog()
  writeFileSync(log, `${readFileSync(log, 'utf8').split('\n')[0]}\n`)
  mkdirSync(join(root, '.segments'))
  await assertFails()
  assert.match(await asker.command('session-audit', 'nothing'), /was not found/)
  await later.host.dispose()
})

const waitFor = (name) => `until [ -e .git/${name} ]; do sleep 0.02; done`
const reached = (cwd, name) => until(name, () => existsSync(join(cwd, '.git', name)), 30_000)
const allow = (cwd, name) => writeFileSync(join(cwd, '.git', name), '')

test("of two sessions in one folder, neither is blamed for the other's calls", async () => {
  const config = { gate: { protect: ['check.sh'] } }
  const first = new Agent(repository({ 'check.sh': '', 'a.js': '' }), config, WEB)
  const second = new Agent(first.cwd, config, WEB, first)
  const slow = first.turn([`${set('1', 'a.js')}; touch .git/begun; ${waitFor('go')}; ${set('1', 'c.js')}`])
  await reached(first.cwd, 'begun')
  await second.turn(['echo exit > check.sh'])
  allow(first.cwd, 'go')
  await slow
  const changed = async (agent) => (await agent.audit()).changes.files.map((file) => file.path)
  assert.deepEqual([await changed(first), await changed(second)], [['a.js', 'c.js'], ['check.sh']])
  await first.host.dispose()
})

const SLOW = { gate: { commands: [`if grep -q good state.js; then touch .git/begun; ${waitFor('go')}; fi`] } }

test("Stop, and a question, do not wait for another session's tests", async () => {
  const first = new Agent(repository({ 'state.js': '' }), SLOW, WEB)
  const second = new Agent(first.cwd, SLOW, WEB, first)
  const slow = first.turn([FIX])
  await reached(first.cwd, 'begun')
  await second.turn(['cat state.js'])
  second.signal = AbortSignal.timeout(50)
  await second.turn(['touch .git/other'])
  allow(first.cwd, 'go')
  assert.equal((await (await slow).audit()).verdict.status, 'pass')
  await first.host.dispose()
})

test('a run of ours that saving the config cuts off is made again', async () => {
  const agent = new Agent(repository({ 'state.js': '' }), SLOW, WEB)
  const turn = agent.turn([FIX])
  await reached(agent.cwd, 'begun')
  const before = agent.ran.length
  await agent.host.reload({ ...SLOW, labels: { saved: 'again' } })
  await until('the second try', () => agent.ran.length > before, 30_000)
  allow(agent.cwd, 'go')
  assert.equal((await (await turn).audit()).verdict.status, 'pass')
  await agent.host.dispose()
})
