import assert from 'node:assert/strict'
import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { readReport } from '../../js/index.js'
import { scratch } from '../../scripts/lib/dsh.js'
import { inquest, lines, readJson } from '../support/cli.js'
import { mount } from '../support/context.js'

const pastTurns = (count) =>
  Array.from({ length: count * 2 }, (_, seq) => ({
    type: seq % 2 ? 'turn/end' : 'turn/start',
    seq,
    time: seq,
    data: { turn: (seq >> 1) + 1, reason: { kind: 'completed' } },
  }))

test('a host that shows no history still gets its report', async () => {
  const [host, cwd] = [mount({}), scratch()]
  host.session('a', cwd, {}).turn(1)
  await host.dispose()
  assert.equal(readJson(cwd, 'dsh-output/report.json').verdict.status, 'pass')
})

test('a long past is read in slices, counts once, and leaves no green report for the new turn', async () => {
  const [host, cwd] = [mount({ output: { ndjson: true } }), scratch({ 'dsh-output/report.json': 'stale' })]
  const session = host.session('a', cwd, { events: pastTurns(10_000) })
  await host.emit('session/flush', session)
  assert.ok(!existsSync(join(cwd, 'dsh-output/report.json')))
  session.turn(10_001, null)
  await host.emit('session/flush', session)
  const { stats, outcome, data_quality: quality } = readJson(cwd, 'dsh-output/report.json')
  assert.deepEqual([stats.turns, outcome.reason, quality.problems], [10_001, 'incomplete', []])
  await host.dispose()
})

test('later roots get their id in the name, and an idle one that was let go is folded again', async () => {
  const [host, cwd] = [mount({ output: { junit: false, ndjson: true, ndjson_file: '{session}.ndjson' } }), scratch()]
  const sessions = Array.from({ length: 20 }, (_, number) => host.session(number === 1 ? '../b' : `s${number}`, cwd))
  for (const turn of [1, 2]) for (const session of sessions) session.turn(turn)
  await host.dispose()
  const folder = join(cwd, 'dsh-output')
  assert.equal(readdirSync(folder).length, 41)
  for (const name of ['report.json', 'report-..~002Fb.json', 'report-s19.json'])
    assert.equal(readJson(folder, name).stats.turns, 2)
  assert.deepEqual(
    lines(readFileSync(join(folder, 's0.ndjson'), 'utf8')).map((line) => line.kind),
    ['turn_start', 'turn_end', 'turn_start', 'turn_end', 'session_end'],
  )
})

test('the files come back if the agent cleans the workspace', async () => {
  const [host, cwd] = [mount({ output: { ndjson: true } }), scratch()]
  const session = host.session('a', cwd)
  session.turn(1)
  await host.emit('session/flush', session)
  rmSync(join(cwd, 'dsh-output'), { recursive: true })
  session.turn(2)
  await host.dispose()
  assert.deepEqual(await readReport(join(cwd, 'dsh-output/events.ndjson')), readJson(cwd, 'dsh-output/report.json'))
})

test('streamed tokens count as they would one by one, whenever a tool asks', async () => {
  const [host, cwd] = [mount({ artifacts: { collect: false }, workspace: { watch: false } }), scratch()]
  const [session, place] = [host.session('a', cwd), { turn: 1, step: 1 }]
  const stream = (count, chunk) => {
    for (let left = count; left > 0; left--) session.append('assistant/chunk', { ...place, chunk })
  }
  session.turn(1, null)
  session.append('step/start', { ...place })
  stream(1, { type: 'text-delta', index: 0, text: '' })
  stream(2500, { type: 'reasoning-delta', index: 0, text: 'a' })
  await host.call(session, 'output_status')
  stream(3, { type: 'tool-call-delta', index: 1, id: 'c', argumentsDelta: '{' })
  stream(1, { type: 'usage', usage: { inputTokens: 7, outputTokens: 9 } })
  stream(2, { type: 'text-delta', index: 2, text: 'b' })
  session.append('assistant/message', { ...place, message: { content: [] } })
  session.append('step/end', { ...place })
  session.append('step/start', { ...place, step: ++place.step })
  stream(5, { type: 'text-delta', index: 0, text: 'cut off' })
  await host.dispose()
  const rows = [{ type: 'session', ...session.header }, ...session.events].map((row) => `${JSON.stringify(row)}\n`)
  const fromLog = await readReport(join(scratch({ log: rows.join('') }), 'log'), { artifacts: { collect: false } })
  assert.deepEqual(readJson(cwd, 'dsh-output/report.json'), fromLog)
  assert.equal(fromLog.events.find((event) => event.stream).stream.chunk_count, 2507)
})

test('a checkpoint waits only if a file is due, as it is once the agent turns its stream on', async () => {
  const [host, cwd] = [mount({}), scratch()]
  const session = host.session('a', cwd)
  session.turn(1, null)
  await host.emit('session/flush', session)
  session.append('step/start', { turn: 1, step: 1 })
  assert.equal(host.emit('session/flush', session), undefined)
  await host.call(session, 'set_options', { output: { ndjson: true } })
  await host.emit('session/flush', session)
  session.append('step/end', { turn: 1, step: 1 })
  await host.emit('session/flush', session)
  assert.equal(lines(readFileSync(join(cwd, 'dsh-output/events.ndjson'), 'utf8')).at(-1).kind, 'step_end')
  await host.dispose()
})

test('an empty session has tools that answer, and a report unless write_empty is off', async () => {
  for (const writes of [true, false]) {
    const [host, cwd] = [mount({ output: { write_empty: writes }, locale: 'en' }), scratch()]
    const session = host.session('a', cwd)
    const answers = await Promise.all(
      ['output_status', 'output_events', 'session_audit'].map((tool) => host.call(session, tool)),
    )
    assert.doesNotMatch(answers.join(), /\b(undefined|NaN|null)\b/)
    await assert.rejects(host.call(session, 'set_options', '{not json'), /must be an object/)
    await host.dispose()
    assert.equal(existsSync(join(cwd, 'dsh-output/report.json')), writes)
  }
})

test('an event that cannot be read is a problem in the report, and no exception', async () => {
  const [host, cwd] = [mount({}), scratch()]
  const session = host.session('a', cwd)
  session.append('tool/call', { turn: 'one' })
  session.turn(1)
  await host.dispose()
  assert.deepEqual(
    readJson(cwd, 'dsh-output/report.json').verdict.findings.map((finding) => finding.gate),
    ['log-intact'],
  )
})

test('`exit` takes --format, as dsh-headless-json did, and prints the same', async () => {
  const [host, cwd] = [mount({}), scratch()]
  host.session('a', cwd).turn(1, 'max-tokens')
  await host.dispose()
  const { status, stdout, stderr } = inquest(['exit', join(cwd, 'dsh-output/report.json'), '--format', 'json'])
  assert.deepEqual([status, stdout, stderr], [2, '2\n', ''])
})

test('the API rejects with the cause, and the CLI can write far more than a pipe holds', async () => {
  const log = join(scratch({ log: JSON.stringify(pastTurns(5000)) }), 'log')
  assert.equal((await readReport(log, { events: { max_events: 3 } })).events.length, 3)
  await assert.rejects(readReport(log, { event: {} }), /did you mean events/)
  await assert.rejects(readReport(`${log}.gone`), /log\.gone: No such file/)
  assert.equal(lines(inquest(['render', log, '--format', 'ndjson']).stdout).length, 10_001)
})
