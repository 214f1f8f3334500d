import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { before, describe, test } from 'node:test'
import { API_KEY, Profile } from '../../scripts/lib/dsh.js'
import { HOSTS, OLD_HOST } from '../../scripts/lib/hosts.js'
import { bash } from '../../scripts/lib/model.js'
import { gatesOf, inquest } from '../support/cli.js'
import { installed, play } from '../support/runs.js'
import { assertValid } from '../support/schemas.js'

const FIX = [
  { calls: [['read', { file_path: 'sum.js' }], bash('npm test')] },
  { calls: [bash("sed -i 's/a - b/a + b/' sum.js && npm test")] },
  { text: 'Fixed.' },
]
/** Only a live run can look artifacts up, and watch the workspace. */
const UNLOOKED = { artifacts: { check_exists: false }, workspace: { watch: false } }

function assertOutcome(run, status, code) {
  assert.deepEqual([run.report.outcome.status, run.report.outcome.exit_code], [status, code])
  assert.deepEqual(run.stream.at(-1).outcome, run.report.outcome)
  assert.deepEqual(
    run.stream.slice(0, -1).map((event) => event.seq),
    run.report.events.map((event) => event.seq),
  )
  assert.match(run.file('junit.xml'), new RegExp(`name="status" value="${status}"`))
  assert.equal(
    /<testcase name="run" classname="outcome" time="[\d.]+"\/>/.test(run.file('junit.xml')),
    status === 'success',
  )
  assert.deepEqual(run.report.data_quality.problems, [])
  assert.doesNotMatch(run.stderr, /dsh-inquest/)
  assertValid('report', run.report)
  for (const line of run.stream) assertValid('stream-line', line)
}

function assertEqualsItsLog(run) {
  assert.deepEqual(run.report, JSON.parse(run.rendered('json', '--set', 'artifacts.check_exists=false')))
  for (const [name, format] of [
    ['report.json', 'json'],
    ['junit.xml', 'junit'],
    ['events.ndjson', 'ndjson'],
  ])
    assert.equal(run.file(name), run.rendered(format))
}

for (const host of HOSTS) {
  describe(`reports in dsh ${host.version}`, () => {
    let profile
    before(async () => (profile = await installed(host)))

    test('a completed run, with the host unchanged', async () => {
      const [run, watched, bare] = [
        await play(profile, { main: FIX }, { config: UNLOOKED }),
        await play(profile, { main: FIX }),
        await play(new Profile(host), { main: FIX }, { config: null }),
      ]
      for (const { status, stdout, stderr } of [run, watched])
        assert.deepEqual([status, stdout, stderr], [bare.status, bare.stdout, bare.stderr])
      assert.deepEqual([watched.report.changes.source, watched.report.verdict], ['workspace', run.report.verdict])
      assertOutcome(run, 'success', 0)
      assertEqualsItsLog(run)
      const { stats, checks, verdict } = run.report
      assert.deepEqual(
        [
          stats.steps,
          stats.tool_calls,
          stats.tool_errors,
          stats.tool_failures,
          stats.tokens.input,
          stats.tokens.cache_read,
        ],
        [3, 3, 0, 1, 150, 2700],
      )
      assert.deepEqual([verdict.status, checks[0].attempts, checks[0].state], ['pass', 2, 'passed'])
      assert.deepEqual(readdirSync(join(run.cwd, 'dsh-output')).sort(), [
        '.gitignore',
        'events.ndjson',
        'junit.xml',
        'report.json',
      ])
      assert.ok(!existsSync(join(profile.home, 'profiles/headless/node_modules/@deepseek-ai')))
    })

    test('with no config: two files, artifacts looked up, and the environment masked', async () => {
      const run = await play(
        profile,
        { main: [{ calls: [bash(`echo ./sum.js ./gone.js ${API_KEY} $PWD`)] }] },
        { config: null },
      )
      assert.ok(!existsSync(join(run.cwd, 'dsh-output/events.ndjson')))
      const looked = (path) => run.report.artifacts.find((artifact) => artifact.path === path)
      assert.deepEqual([looked('sum.js').kind, looked('sum.js').size, looked('gone.js').kind], ['file', 30, 'missing'])
      for (const hidden of [API_KEY, run.cwd])
        assert.ok(!(run.file('report.json') + run.file('junit.xml')).includes(hidden), hidden)
    })

    test('a 401', async () => {
      const run = await play(profile, { main: [{ status: 401 }] }, { config: UNLOOKED })
      assertOutcome(run, 'error', 1)
      assertEqualsItsLog(run)
      assert.deepEqual(
        [run.status, run.report.outcome.error.status, run.report.requests[0].failure],
        [1, 401, { code: 'AUTH', status: 401 }],
      )
    })

    test('a retry, then max-tokens', async () => {
      const run = await play(
        profile,
        { main: [{ status: 500 }, { text: 'I was just', truncated: true }] },
        { config: UNLOOKED },
      )
      assertOutcome(run, 'timeout', 2)
      assertEqualsItsLog(run)
      assert.deepEqual([run.status, run.report.stats.retries], [1, 1])
    })

    for (const [name, hostStatus] of [
      ['SIGINT', 130],
      ['SIGTERM', 0],
    ]) {
      test(`${name} in a stream and in a tool`, async () => {
        const later = (signal) => () => void setTimeout(() => signal(name), 700)
        for (const move of [{ text: 'Thinking', stalls: true }, { calls: [bash('sleep 30')] }]) {
          const run = await play(profile, (signal) => ({ main: [{ ...move, before: later(signal) }] }))
          assertOutcome(run, 'aborted', 130)
          assert.deepEqual(
            [run.status, run.report.outcome.complete, run.report.verdict.status],
            [hostStatus, true, 'fail'],
          )
        }
      })
    }

    test('SIGKILL leaves an incomplete report in place of a green one', async () => {
      const { cwd } = await play(profile, { main: [{ text: 'Fine.' }] })
      const run = await play(profile, (signal) => ({ main: [{ before: () => signal('SIGKILL') }] }), { cwd })
      assert.deepEqual(
        [run.status, run.report.outcome.reason, run.report.verdict.status],
        ['SIGKILL', 'incomplete', 'fail'],
      )
      assert.match(run.file('junit.xml'), /<error type="dsh:run"/)
      assert.equal(inquest(['exit', join(cwd, 'dsh-output/events.ndjson')]).status, 1)
    })

    test('a subagent is inside its root, with its failed check', async () => {
      const delegate = [
        'subagent',
        {
          description: 'Run the tests',
          prompt: '[play:child]',
          ...(host === OLD_HOST && { run_in_background: false }),
        },
      ]
      const run = await play(
        profile,
        { main: [{ calls: [delegate] }], child: [{ calls: [bash('npm test')] }] },
        { config: UNLOOKED },
      )
      assertOutcome(run, 'success', 0)
      assertEqualsItsLog(run)
      const { subagents, totals, stats } = run.report
      assert.deepEqual(
        subagents.map(({ label, outcome }) => [label, outcome.status]),
        [['Run the tests', 'success']],
      )
      assert.deepEqual(
        [totals.steps, totals.tool_failures, gatesOf(run.report)],
        [stats.steps + 2, 1, ['checks-passed']],
      )
      assert.equal(readdirSync(join(run.cwd, 'dsh-output')).length, 4)
    })

    test('code mode', async () => {
      const code =
        "await tools.bash({ command: 'npm test', description: 'Test' }); return await tools.session_audit({ format: 'json' })"
      const env = { DSH_TOOLS_MODE: host === OLD_HOST ? 'code' : 'ptc' }
      const run = await play(
        profile,
        { main: [{ calls: [['run_code', { code, description: 'Test' }]] }] },
        { config: UNLOOKED, env },
      )
      assertOutcome(run, 'success', 0)
      assertEqualsItsLog(run)
      assert.deepEqual(
        [run.report.stats.tool_calls, run.report.stats.nested_tool_calls, gatesOf(run.report)],
        [1, 2, ['checks-passed']],
      )
      assert.match(run.results[0], /"unresolvedCalls": 0/)
    })

    test('gate.exit makes a hidden test failure exit 5, and SIGTERM 130', async () => {
      const config = { gate: { exit: true } }
      const hidden = await play(
        profile,
        { main: [{ calls: [bash('npm test 2>&1 | tail -80')] }, { text: 'All green.' }] },
        { config },
      )
      assert.deepEqual([hidden.status, hidden.stdout], [5, 'All green.\n'])
      assert.equal(
        hidden.stderr,
        'dsh-inquest: FAIL: `npm test` failed: 1 failed, 0 passed (`sum.test.js::adds`) (exit code 5)\n',
      )
      assert.equal(
        (
          await play(profile, (signal) => ({ main: [{ text: 'a', stalls: true, before: () => signal('SIGTERM') }] }), {
            config,
          })
        ).status,
        130,
      )
      assert.equal(
        (await play(profile, { main: FIX }, { config: { ...config, output: { enabled: false } } })).status,
        0,
      )
    })
  })
}

test('a background subagent that is cut off fails the run', async () => {
  const plays = {
    main: [{ calls: [['subagent', { description: 'Slow', prompt: '[play:child]' }]] }, { text: 'Bye.', delayMs: 500 }],
    child: [{ text: 'Still', stalls: true }],
  }
  const run = await play(await installed(OLD_HOST), plays)
  assert.deepEqual(
    [run.status, gatesOf(run.report), gatesOf(JSON.parse(run.rendered('json')))],
    [0, ['subagents-finished'], ['subagents-finished']],
  )
})
