// The turn goes on, stderr says what happened, and nothing is lost or counted twice.

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { before, describe, test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { HOSTS, OLD_HOST } from '../../scripts/lib/hosts.js'
import { bash, startModel } from '../../scripts/lib/model.js'
import { startWeb, until } from '../../scripts/lib/web.js'
import { gatesOf, inquest, lines, readJson } from '../support/cli.js'
import { writeWebConfig } from '../support/files.js'
import { PROJECT, configured, installed, play } from '../support/runs.js'

/** Runs dsh with a file system of its own over `dsh-output`, since root may write to any ordinary folder. */
const mounted = (script) => [
  'unshare',
  '--user',
  '--map-root-user',
  '--mount',
  'sh',
  '-c',
  `mkdir -p dsh-output && ${script} && exec "$@"`,
  'sh',
]
const [probe, ...probeWords] = mounted('mount -t tmpfs none dsh-output')
const skip = spawnSync(probe, [...probeWords, 'true'], { cwd: scratch() }).status !== 0 && 'needs Linux user namespaces'
const WORK = { main: [{ calls: [bash('echo one')] }, { text: 'Done.' }] }

for (const host of HOSTS) {
  describe(`breakage in dsh ${host.version}`, () => {
    let profile
    before(async () => (profile = await installed(host)))

    for (const [fault, script, cause] of [
      [
        'a full disk',
        'mount -t tmpfs -o size=4k none dsh-output && head -c 4096 /dev/zero > dsh-output/filler',
        'no storage space',
      ],
      ['a read-only folder', 'mount -t tmpfs -o ro none dsh-output', 'read-only'],
    ]) {
      test(fault, { skip }, async () => {
        const run = await play(profile, WORK, { wrapper: mounted(script) })
        assert.deepEqual([run.status, run.stdout], [0, 'Done.\n'])
        const complaints = run.stderr
          .trimEnd()
          .split('\n')
          .map((line) => line.match(new RegExp(`^dsh-inquest: cannot write .*/(\\S+): ${cause}`))?.[1])
        assert.deepEqual(complaints.sort(), ['events.ndjson', 'junit.xml', 'report.json'])
      })
    }

    test('after SIGKILL at any moment, report.json parses and is not green', async () => {
      const busy = Array.from({ length: 5000 }, (_, step) => ({
        calls: [['set_options', { output: { pretty: step % 2 === 0 } }]],
      }))
      for (const afterMs of [0, 23, 71, 137, 311]) {
        const run = await play(profile, (signal) => ({
          main: [{ ...busy[0], before: () => void setTimeout(() => signal('SIGKILL'), afterMs) }, ...busy],
        }))
        assert.deepEqual([run.status, run.report.outcome.reason], ['SIGKILL', 'incomplete'])
      }
    })

    test('a panic in the addon', async () => {
      const stopping = await play(
        profile,
        { main: [{ calls: [bash('npm test')] }, { text: 'Done.' }] },
        { prompt: '[panic when it stops]', config: { gate: { send_back: 2 } } },
      )
      assert.deepEqual([stopping.status, stopping.stdout, stopping.report.sent_back], [5, 'Done.\n', 0])
      assert.match(stopping.stderr, /sending the agent back failed/)
      const run = await play(profile, {
        main: [{ calls: [bash('echo "[inject a" "panic]"')] }, { text: 'Done.' }],
      })
      assert.deepEqual(
        [run.status, run.stdout, run.report.outcome.status, gatesOf(run.report)],
        [0, 'Done.\n', 'success', ['log-intact']],
      )
      assert.match(run.stderr, /^dsh-inquest: internal error at \w+\.rs:\d+; please report it\n$/)
    })
  })
}

test('a config reload in mid-turn, then fifty sessions at once', async (t) => {
  let resume
  const paused = new Promise((resolve) => (resume = resolve))
  const crowd = Object.fromEntries(
    Array.from({ length: 50 }, (_, number) => [
      `p${number}`,
      [{ calls: [bash(`echo ${number}`)], delayMs: 500 }, { text: `Answer ${number}` }],
    ]),
  )
  const model = await startModel({
    ...crowd,
    main: [{ calls: [bash('npm test')] }, { calls: [bash('echo two')], before: () => paused }],
  })
  t.after(model.close)
  const [profile, cwd] = [await installed(OLD_HOST, 'web'), scratch(PROJECT)]
  const configure = (output) =>
    writeWebConfig(
      profile,
      configured({ output: { enabled: true, ndjson: true, ...output }, artifacts: { check_exists: false } }),
    )
  configure({})
  const web = await startWeb(profile, { cwd, model })
  t.after(() => web.stop())
  const [first, folder] = [await web.createSession(cwd), join(cwd, 'dsh-output')]
  await web.prompt(first, '[play:main]')
  await until('the second request', () => model.requests.filter((request) => request.play === 'main').length === 2)
  configure({ junit_file: 'reloaded.xml' })
  await until('the reload', () => existsSync(join(folder, 'reloaded.xml')))
  resume()
  await web.idle(first)

  const others = await Promise.all(Object.keys(crowd).map(() => web.createSession(cwd)))
  await Promise.all(others.map((id, number) => web.prompt(id, `[play:p${number}]`)))
  await until('every answer', () => model.requests.filter((request) => request.play in crowd).length === 100)
  for (const id of others) await web.idle(id)
  assert.doesNotMatch((await web.stop()).stderr, /dsh-inquest/)

  const fromLog = JSON.parse(inquest(['render', first, '--home', profile.home]).stdout)
  assert.deepEqual(readJson(folder, 'report.json'), {
    ...fromLog,
    changes: { ...fromLog.changes, source: 'workspace' },
  })
  assert.equal(
    lines(readFileSync(join(folder, 'events.ndjson'), 'utf8')).length,
    readJson(folder, 'report.json').events.length + 1,
  )
  assert.equal(readdirSync(folder).filter((name) => name.startsWith('report')).length, 51)
  others.forEach((id, number) => {
    const { stats, events, verdict } = readJson(folder, `report-${id}.json`)
    assert.deepEqual(
      [stats.steps, stats.tokens.input, events.findLast((event) => event.text).text, verdict.status],
      [2, 100, `Answer ${number}`, 'pass'],
    )
  })
})
