import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { inquest } from '../support/cli.js'
import { valuesAt } from '../support/paths.js'
import { CLAUDE, perform } from './drivers.js'
import { record } from './fixtures.js'
import { ALL, SCENARIOS } from './scenarios.js'

const ELSEWHERE = scratch()

function json(words, home = ELSEWHERE) {
  const { stdout, stderr } = inquest([...words, '--format', 'json'], { env: { CODEX_HOME: join(home, '.codex') } })
  assert.ok(stdout, stderr)
  return JSON.parse(stdout)
}

for (const [name, { on = ALL, want, needsLog = [], ...scenario }] of Object.entries(SCENARIOS)) {
  for (const agent of on) {
    test(`${name} on ${agent.name}`, async () => {
      const run = await perform(agent, scenario)
      const outputNeedsLog = needsLog.includes(agent)
      if (process.env.UPDATE_GENERATED && agent.logs) record(agent, name, run, { outputNeedsLog, want })
      const fromLog = json(['audit', run.log])
      const fromOutput = json(['audit', run.output], outputNeedsLog ? run.home : ELSEWHERE)
      assert.deepEqual(valuesAt(fromLog, want), want, 'from the log')
      assert.deepEqual(valuesAt(fromOutput, want), want, 'from the output')
      assert.equal(fromOutput.verdict.status, fromLog.verdict.status)
      assert.deepEqual(json(['render', run.log]).data_quality.unknown_event_types, {})
    })
  }
}

test('what a fork copies counts once on claude-code', async () => {
  const first = await perform(CLAUDE, SCENARIOS.failing)
  const plays = () => ({ main: [{ text: 'Nothing more to do.' }] })
  const fork = await perform(CLAUDE, { plays, flags: ['--continue', '--fork-session'] }, first)
  const { stats, verdict } = json(['render', fork.log])
  assert.deepEqual([stats.steps, stats.user_messages, stats.tool_calls, verdict.status], [1, 1, 0, 'pass'])
  assert.equal(json(['render', fork.output]).totals.tokens.output, 7)
  assert.equal(json(['scan', join(first.home, CLAUDE.logs)]).totals.tokens.output, 21)
})
