// Checks the product against logs that real hosts wrote, and their known answers.
// Those are other people's files and not in this repository: `node __test__/reference/logs.test.js <folder>`.

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { basename, dirname, join, relative } from 'node:path'
import { test } from 'node:test'
import { readReport } from '../../js/index.js'
import { gatesOf, inquest, logsUnder, readJson } from '../support/cli.js'

const [reference] = process.argv.slice(2)
const logs = join(reference, 'logs')
const tokensOf = ({ input = 0, output = 0, cacheRead = 0, reasoning = 0 } = {}) => ({
  input,
  output,
  cache_read: cacheRead,
  cache_write: 0,
  reasoning,
})
const ownTokens = ({ tokens, tokens_compaction: compaction }) =>
  Object.fromEntries(Object.entries(tokens).map(([bucket, count]) => [bucket, count - compaction[bucket]]))

for (const format of ['v0', 'v2', 'v3', 'v4']) {
  for (const [id, { sessionStats, tokenUsage }] of Object.entries(
    readJson(logs, 'formats', format, 'host-figures.json'),
  )) {
    test(`${format} ${id} matches the host's own figures`, async () => {
      const { stats, overview, data_quality: quality } = await readReport(id, { home: join(logs, 'formats', format) })
      const {
        llm_ms: llmMs,
        tool_ms: toolMs,
        ttft_ms: ttftMs,
        ttft_steps: ttftSteps,
        decode_ms: decodeMs,
        decode_tokens: decodeTokens,
      } = stats.timing
      assert.deepEqual(
        {
          turns: overview.closed_turns,
          steps: overview.closed_steps,
          llmMs,
          toolMs,
          ttftMs,
          ttftSteps,
          decodeMs,
          decodeTokens,
        },
        sessionStats,
      )
      const { input, output, cache_read: cacheReadTokens, cache_write: cacheWriteTokens } = ownTokens(stats)
      assert.deepEqual(
        { uncachedInputTokens: input, outputTokens: output, cacheReadTokens, cacheWriteTokens },
        tokenUsage,
      )
      assert.deepEqual([quality.problems, quality.unknown_event_types], [[], {}])
    })
  }
}

for (const [scenario, { sessions, verdict }] of Object.entries(readJson(logs, 'runs/expected.json'))) {
  test(`${scenario} has its counts`, async () => {
    for (const expected of Object.values(sessions)) {
      const { stats, events, turns } = await readReport(join(logs, 'runs', expected.file))
      const results = events.filter((event) => event.kind === 'tool_result')
      const found = {
        turns: stats.turns,
        steps: stats.steps,
        toolCalls: stats.tool_calls,
        toolErrors: stats.tool_errors,
        unresolvedCalls: stats.undelivered_tool_calls,
        retries: stats.retries,
        nonzeroExits: results.filter((result) => result.exit_code).length,
        finalReason: turns.at(-1).reason,
      }
      for (const [key, value] of Object.entries(found)) assert.equal(value, expected[key], key)
      assert.deepEqual(
        [ownTokens(stats), stats.tokens_compaction],
        [tokensOf(expected.tokens), tokensOf(expected.compactionTokens)],
      )
      assert.equal(stats.nested_tool_calls, expected.nested?.toolCalls ?? 0)
      assert.equal(results.filter((result) => result.signal).length, expected.killedBySignal ?? 0)
      assert.equal(results.filter((result) => result.timed_out).length, expected.timedOut ?? 0)
    }
  })

  test(`${scenario} has its verdict`, async () => {
    const log = join(logs, 'runs', sessions.root.file)
    const report = await readReport(log)
    assert.deepEqual(
      [report.verdict.status, gatesOf(report), inquest(['check', log]).status],
      [verdict.status, verdict.gates.toSorted(), verdict.checkExit],
    )
    for (const [command, attempts] of Object.values(sessions).flatMap((session) =>
      Object.entries(session.verification ?? {}),
    )) {
      const check = report.checks.find((each) => each.command === command)
      assert.deepEqual(
        [check.attempts, check.ok_attempts, check.last_ok],
        [attempts.length, attempts.filter((each) => each === 'pass').length, attempts.at(-1) === 'pass'],
      )
    }
  })
}

test('only the highest generation is read', async () => {
  assert.equal((await readReport('retry', { home: join(logs, 'formats/generations') })).data_quality.format_version, 4)
})

for (const log of ['formats', 'runs', 'upstream'].flatMap((folder) => logsUnder(join(logs, folder)))) {
  test(`${relative(logs, dirname(log))}/${basename(log)} reads cleanly, and its JUnit is valid`, () => {
    const junit = inquest(['render', log, '--format', 'junit'])
    assert.deepEqual([junit.status, junit.stderr], [0, ''])
    const validated = spawnSync('xmllint', ['--noout', '--schema', join(reference, 'schemas/junit-10.xsd'), '-'], {
      input: junit.stdout,
      encoding: 'utf8',
    })
    assert.equal(validated.status, 0, validated.stderr)
  })
}
