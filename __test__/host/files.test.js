// No report is lost, and no bad run leaves a green file.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, readFileSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { before, describe, test } from 'node:test'
import { setTimeout as delay } from 'node:timers/promises'
import { scratch } from '../../scripts/lib/dsh.js'
import { HOSTS } from '../../scripts/lib/hosts.js'
import { bash, startModel } from '../../scripts/lib/model.js'
import { startWeb, until } from '../../scripts/lib/web.js'
import { inquest, lines, readJson } from '../support/cli.js'
import { noProc, ourThreads, snapshot, writeWebConfig } from '../support/files.js'
import { pluginPackage } from '../support/plugins.js'
import { PROJECT, configured, installed, play } from '../support/runs.js'

const PASSES = { main: [{ text: 'Fine.' }] }
const FAILING_TEST = { calls: [bash('npm test')] }
const check = (cwd, name) => inquest(['check', join(cwd, 'dsh-output', name)]).status
const checks = (cwd) => ['report.json', 'events.ndjson'].map((name) => check(cwd, name))

/** Signals its own dsh, a given time after dsh-inquest has loaded. */
const INTERRUPTER = `
  export const inject = ['requestFlightRecorder']
  export function apply() {
    const [signal, ms] = process.env.INTERRUPT?.split(' ') ?? []
    if (signal) setTimeout(() => process.kill(process.pid, signal), Number(ms))
  }`

/** Holds dsh still once it has its task, so that it makes no session, and kills it when the old report is gone. */
const KILLER = `
  import { existsSync } from 'node:fs'
  export const inject = ['requestFlightRecorder', 'headlessStartup']
  export function apply() {
    if (process.env.KILL) setImmediate(() => {
      const deadline = Date.now() + 5000
      while (existsSync('dsh-output/events.ndjson') && Date.now() < deadline);
      process.kill(process.pid, 'SIGKILL')
    })
  }`

/** Counts the loads of dsh-inquest on stdout. */
const WITNESS = `
  export const inject = ['requestFlightRecorder']
  export const apply = () => void console.log('[loaded]')`

function assertWholeStream(run) {
  assert.deepEqual(checks(run.cwd), [5, 5])
  assert.deepEqual(
    run.stream.map((line) => line.seq ?? line.session_id),
    [...run.report.events.map((event) => event.seq), run.report.session.id],
  )
}

for (const host of HOSTS) {
  describe(`report files in dsh ${host.version}`, () => {
    let profile, green
    before(async () => {
      profile = await (
        await installed(host)
      ).add(pluginPackage('interrupter', INTERRUPTER), pluginPackage('killer', KILLER))
      green = join((await play(profile, PASSES)).cwd, 'dsh-output')
    })
    const afterGreenRun = () => {
      const cwd = scratch(PROJECT)
      cpSync(green, join(cwd, 'dsh-output'), { recursive: true })
      assert.deepEqual(checks(cwd), [0, 0])
      return cwd
    }

    for (const ms of [0, 100, 300]) {
      test(`SIGTERM ${ms} ms after the load exits 130, and leaves no green report`, async () => {
        const run = await play(
          profile,
          { main: [{ text: 'Thinking', stalls: true }] },
          { cwd: afterGreenRun(), config: { gate: { exit: true } }, env: { INTERRUPT: `SIGTERM ${ms}` } },
        )
        assert.equal(run.status, 130)
        assert.match(run.stderr, /^dsh-inquest: FAIL: .*aborted.* \(exit code 130\)$/m)
        assert.ok(!checks(run.cwd).includes(0))
        assert.ok(!existsSync(join(run.cwd, 'dsh-output/junit.xml')) || run.file('junit.xml').includes('aborted'))
      })
    }

    test('SIGKILL before there is a session leaves no earlier report', async () => {
      const run = await play(profile, PASSES, { cwd: afterGreenRun(), env: { KILL: '1' } })
      assert.deepEqual([run.status, readdirSync(join(run.cwd, 'dsh-output'))], ['SIGKILL', ['.gitignore']])
    })

    test('--help is no run, and changes nothing', async () => {
      const cwd = afterGreenRun()
      const files = snapshot(join(cwd, 'dsh-output'))
      const { status, stderr } = await profile.start(['--help'], { cwd, rows: configured({ gate: { exit: true } }) })
        .exited
      assert.deepEqual([status, stderr, snapshot(join(cwd, 'dsh-output'))], [0, '', files])
    })

    /** The first run waits in its last request until the second is over. */
    async function overlap(firstMoves, secondMoves, between = () => {}) {
      const cwd = scratch(PROJECT)
      let second
      const runSecond = async () => {
        between(cwd)
        second = await play(profile, { main: secondMoves }, { cwd })
        second.checks = checks(cwd)
      }
      const first = await play(profile, { main: [...firstMoves, { text: 'Done.', before: runSecond }] }, { cwd })
      const own = [first, second].map(({ stderr }) => {
        assert.match(stderr, /^dsh-inquest: warning: another run is writing to dsh-output at the same time: .*\n$/)
        const id = stderr.match(/this one's is report-(\S+)\.json/)[1]
        return [check(cwd, `report-${id}.json`), check(cwd, `events-${id}.ndjson`)]
      })
      assert.ok(!second.checks.includes(0))
      return { cwd, own: own.flat(), shared: checks(cwd) }
    }

    test('of two runs that overlap, the failed one keeps the shared names, whichever ends last', async () => {
      const removeFolder = (cwd) => rmSync(join(cwd, 'dsh-output'), { recursive: true })
      const passedLast = await overlap([], [FAILING_TEST], removeFolder)
      assert.deepEqual(
        [passedLast.own, passedLast.shared],
        [
          [0, 0, 5, 5],
          [5, 5],
        ],
      )
      assert.match(readFileSync(join(passedLast.cwd, 'dsh-output/junit.xml'), 'utf8'), /<failure/)
      const failedLast = await overlap([FAILING_TEST], [])
      assert.deepEqual(
        [failedLast.own, failedLast.shared],
        [
          [5, 5, 0, 0],
          [5, 5],
        ],
      )
      const later = await play(profile, PASSES, { cwd: failedLast.cwd })
      assert.deepEqual([later.stderr, checks(later.cwd)], ['', [0, 0]])
    })

    test('two runs that overlap and pass leave a pass', async () => {
      assert.deepEqual((await overlap([], [])).shared, [0, 0])
    })

    for (const [how, restore] of [
      ['as a folder', () => `rm -r dsh-output && cp -a ${green} dsh-output`],
      ['into our own files', () => `cp ${green}/* dsh-output/`],
    ]) {
      test(`an old dsh-output that is restored ${how} is written again, whole`, async () => {
        assertWholeStream(await play(profile, { main: [FAILING_TEST, { calls: [bash(restore())] }] }))
      })
    }

    test('a restored green report does not outlast the step, though the run is killed', async () => {
      const cwd = scratch(PROJECT)
      const isOurs = () => readJson(cwd, 'dsh-output/report.json').outcome.reason === 'incomplete'
      const run = await play(
        profile,
        (signal) => ({
          main: [
            { calls: [bash(`cp ${green}/* dsh-output/`)] },
            {
              before: () =>
                until('the report', isOurs, 10_000)
                  .catch(String)
                  .then(() => signal('SIGKILL')),
            },
          ],
        }),
        { cwd, config: null },
      )
      assert.deepEqual([run.status, check(cwd, 'report.json')], ['SIGKILL', 1])
    })

    for (const commands of [['git stash -a; git stash pop'], ['git stash -a', 'git stash pop']]) {
      test(`\`${commands.join('`, then `')}\` works, and leaves the stream whole`, async () => {
        const cwd = scratch(PROJECT)
        const setUp = 'git init -q && git config user.name A && git config user.email a@example.com'
        execFileSync('sh', ['-c', `${setUp} && git add -A && git commit -qm Start`], { cwd })
        const moves = commands.map((command) => ({ calls: [bash(command)] }))
        const run = await play(profile, { main: [...moves, FAILING_TEST] }, { cwd })
        assert.match(run.results.at(-2), /Dropped refs\/stash/)
        assertWholeStream(run)
      })
    }

    test('a link in place of dsh-output is not followed, and what it led to does not pass', async () => {
      const outside = scratch()
      cpSync(green, outside, { recursive: true })
      const files = snapshot(outside)
      const link = { calls: [bash(`rm -r dsh-output && ln -s ${outside} dsh-output`)] }
      const run = await play(profile, { main: [link, FAILING_TEST] })
      assert.deepEqual(snapshot(outside), files)
      assert.match(run.stderr, /^dsh-inquest: warning: \S+dsh-output was a link, .*\n$/)
      assertWholeStream(run)
    })

    test('in the web profile, audits and reloads change no idle session’s files, and leave no thread', async (t) => {
      const model = await startModel({})
      t.after(model.close)
      const served = await (await installed(host, 'web')).add(pluginPackage('witness', WITNESS))
      const cwd = scratch(PROJECT)
      const configure = (capacity) =>
        writeWebConfig(served, configured({ output: { enabled: true, ndjson: true }, flight: { capacity } }))
      configure(1)
      let web = await startWeb(served, { cwd, model })
      t.after(() => web.stop())
      const [ids, folder] = [[], join(cwd, 'dsh-output')]
      const work = async (id, name) => {
        await web.prompt(id, `[play:${name}]`)
        await until('the request', () => model.requests.some((request) => request.play === name))
        await web.idle(id)
      }
      const audit = async (id) => assert.match((await web.command(id, '/session-audit')).text, /^PASS/)
      while (ids.length < 12) {
        ids.push(await web.createSession(cwd))
        await work(ids.at(-1), `p${ids.length}`)
      }
      // Its answer comes after all that was due, a late title included.
      await until('the title', async () =>
        (await web.command(ids[11], '/session-audit')).text.includes('Scripted session'),
      )
      await audit(ids[11])
      const files = snapshot(folder)
      assert.equal(readdirSync(folder).length, 37)

      for (const id of ids) await audit(id)
      assert.deepEqual(snapshot(folder), files)
      for (const loads of [2, 3]) {
        // The host's watcher drops a change that comes right after another.
        await delay(1000)
        configure(loads)
        await until('the reload', () => web.output.stdout.split('[loaded]').length > loads)
      }
      await audit(ids[1])
      assert.deepEqual(snapshot(folder), files)
      if (!noProc) await until('the old threads to end', () => ourThreads(web.pid).length === 1, 10_000)
      assert.doesNotMatch((await web.stop()).stderr, /dsh-inquest: (warning|cannot|internal)/)

      web = await startWeb(served, { cwd, model })
      for (const id of ids.slice(0, 2)) await audit(id)
      assert.deepEqual(snapshot(folder), files)
      await work(ids[1], 'again')
      await web.stop()
      const stream = lines(readFileSync(join(folder, `events-${ids[1]}.ndjson`), 'utf8'))
      assert.deepEqual(
        [
          readJson(folder, `report-${ids[1]}.json`).stats.turns,
          stream.filter(({ kind }) => kind === 'turn_end').length,
        ],
        [2, 2],
      )
    })
  })
}
