import assert from 'node:assert/strict'
import { linkSync, mkdirSync, readFileSync, readdirSync, renameSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { until } from '../../scripts/lib/web.js'
import { lines, readJson } from '../support/cli.js'
import { mount } from '../support/context.js'
import { noProc, ourThreads, snapshot } from '../support/files.js'

const WEB = { webServer: {} }
const kinds = (cwd) => lines(readFileSync(join(cwd, 'dsh-output/events.ndjson'), 'utf8')).map((line) => line.kind)
const past = (turns) =>
  Array.from({ length: turns * 2 }, (_, seq) => ({
    type: seq % 2 ? 'turn/end' : 'turn/start',
    seq,
    time: seq,
    data: { turn: (seq >> 1) + 1, reason: { kind: 'completed' } },
  }))

/** Mounts the plugin under a listener like the host's. `stop` is the host's shutdown after SIGTERM. */
function mountForSignal(t, config) {
  const listener = () => {}
  process.on('SIGTERM', listener)
  t.after(() => process.off('SIGTERM', listener))
  const host = mount(config)
  return { ...host, stop: () => (process.emit('SIGTERM'), host.dispose()) }
}

test('disposal ends our thread, though the plugin is still held', { skip: noProc }, async () => {
  const hosts = Array.from({ length: 5 }, () => mount({}))
  await until('the threads to start', () => ourThreads().length === hosts.length, 10_000)
  for (const host of hosts) await host.dispose()
  await until('the threads to end', () => ourThreads().length === 0, 10_000)
  // The tools still answer, on the caller's thread.
  assert.match(await hosts[0].call(hosts[0].session('a', scratch()), 'output_status'), /"active":true/)
  await hosts[0].dispose()
})

test('after a signal, an empty session has an aborted report unless write_empty is off', async (t) => {
  for (const writes of [true, false]) {
    const [host, cwd] = [mountForSignal(t, { output: { write_empty: writes, ndjson: true } }), scratch()]
    host.session('a', cwd)
    await host.stop()
    if (writes) assert.equal(readJson(cwd, 'dsh-output/report.json').outcome.status, 'aborted')
    else assert.deepEqual(readdirSync(cwd), [])
  }
})

test('a resumed session that is stopped before its turn does not pass on its past', async (t) => {
  const [host, cwd] = [mountForSignal(t, { output: { ndjson: true } }), scratch({ 'dsh-output/report.json': 'old' })]
  host.session('a', cwd, { events: past(1) })
  await host.stop()
  assert.deepEqual(readdirSync(join(cwd, 'dsh-output')), [])
})

test('a web session’s stream ends whenever it rests, and goes on from there', async () => {
  const [host, cwd] = [mount({ output: { enabled: true, ndjson: true } }, WEB), scratch()]
  const session = host.session('a', cwd)
  await host.emit('session/flush', session)
  assert.deepEqual(readdirSync(cwd), [])
  session.turn(1)
  await host.emit('session/flush', session)
  assert.deepEqual(kinds(cwd), ['turn_start', 'turn_end', 'session_end'])
  session.turn(2, null)
  await host.emit('session/flush', session)
  assert.deepEqual(kinds(cwd), ['turn_start', 'turn_end', 'turn_start'])
  await host.dispose()
})

test('a turn that is over before a long past has been read is still written', async () => {
  const [host, cwd] = [mount({ output: { enabled: true, ndjson: true } }, WEB), scratch()]
  const session = host.session('a', cwd, { events: past(10_000) })
  session.turn(10_001, 'max-tokens')
  await host.emit('session/flush', session)
  assert.deepEqual([readJson(cwd, 'dsh-output/report.json').outcome.status, kinds(cwd).length], ['timeout', 20_003])
  await host.dispose()
})

test('a resting web session is no overlap for a run', async () => {
  const [web, headless, cwd] = [mount({ output: { enabled: true } }, WEB), mount({}), scratch()]
  const resting = web.session('a', cwd)
  resting.turn(1, 'max-tokens')
  await web.emit('session/flush', resting)
  headless.session('b', cwd).turn(1)
  await headless.dispose()
  await web.dispose()
  assert.deepEqual(
    [readJson(cwd, 'dsh-output/report.json').session.id, readdirSync(join(cwd, 'dsh-output')).length],
    ['b', 3],
  )
})

/** Puts a link to the folder's JUnit file under each of its names. */
const linkFiles = (link) => (moved, folder) => {
  mkdirSync(folder)
  for (const name of readdirSync(moved)) link(join(moved, 'junit.xml'), join(folder, name))
}

for (const [what, dir, linkBack] of [
  ['a link to our own folder, moved out', 'out', symlinkSync],
  ['a link above the folder', 'out/reports', symlinkSync],
  ['links in place of the files', 'out', linkFiles(symlinkSync)],
  ['hard links in place of the files', 'out', linkFiles(linkSync)],
]) {
  test(`nothing is written through ${what}`, async () => {
    const [host, cwd, outside] = [mount({ output: { dir, ndjson: true } }), scratch(), scratch()]
    const session = host.session('a', cwd)
    session.turn(1, null)
    await host.emit('session/flush', session)
    renameSync(join(cwd, 'out'), join(outside, 'out'))
    linkBack(join(outside, 'out'), join(cwd, 'out'))
    const moved = join(outside, dir)
    const files = snapshot(moved)
    session.append('step/start', { turn: 1, step: 1 })
    await host.emit('session/flush', session)
    await host.dispose()
    assert.deepEqual(snapshot(moved), files)
  })
}

test('many subagents do not each cause a report, and the run’s end has them all', async () => {
  const [host, cwd] = [mount({}), scratch()]
  const [root, seen] = [host.session('root', cwd), new Set()]
  const report = () => readJson(cwd, 'dsh-output/report.json')
  root.turn(1, null)
  for (let number = 0; number < 60; number++) {
    const child = host.session(`c${number}`, cwd, { events: [], header: { origin: 'subagent', parentSession: 'root' } })
    child.turn(1)
    await host.end(child)
    await host.emit('session/flush', root)
    seen.add(report().subagents.length)
  }
  assert.deepEqual([seen.size, report().outcome.reason], [16, 'incomplete'])
  root.append('turn/end', { turn: 1, reason: { kind: 'completed' } })
  await host.emit('session/flush', root)
  await until('the report of the resting run', () => report().subagents.length === 60, 10_000)
  root.turn(2, null)
  await host.emit('session/flush', root)
  assert.equal(report().outcome.reason, 'incomplete')
  await host.dispose()
})
