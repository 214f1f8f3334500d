import assert from 'node:assert/strict'
import { before, describe, test } from 'node:test'
import { HOSTS, NEW_HOST } from '../../scripts/lib/hosts.js'
import { bash } from '../../scripts/lib/model.js'
import { installed, play } from '../support/runs.js'

const OURS = ['output_events', 'output_status', 'session_audit', 'set_options']
const inTurn = (...calls) => ({ main: calls.map((call) => ({ calls: [call] })) })
const toolsSeen = (run) =>
  run.requests
    .find((request) => request.play)
    .body.tools.map((tool) => tool.function ?? { name: tool.name, parameters: tool.input_schema })

for (const host of HOSTS) {
  describe(`tools in dsh ${host.version}`, () => {
    let profile
    before(async () => (profile = await installed(host)))

    test('status and events, with schemas that have an object root', async () => {
      const results = { types: ['tool_result'] }
      const run = await play(
        profile,
        inTurn(
          ['output_status', {}],
          bash('seq 1 9000'),
          ['output_events', results],
          ['output_events', results],
          ['output_events', { since: 'x' }],
        ),
      )
      const ours = toolsSeen(run).filter((tool) => OURS.includes(tool.name))
      assert.deepEqual(
        ours.map((tool) => `${tool.name} ${tool.parameters.type}`).sort(),
        OURS.map((name) => `${name} object`),
      )
      const status = JSON.parse(run.results[0])
      assert.deepEqual(
        [status.active, status.cwd, status.pending_tool_calls, status.undelivered_tool_calls, status.ndjson],
        [true, '.', 1, 0, true],
      )
      const events = JSON.parse(run.results[3])
      assert.deepEqual(
        [events.map((event) => event.tool), events[2].text],
        [['output_status', 'bash', 'output_events'], '[an earlier output_events result]'],
      )
      assert.match(run.results[4], /argument since must be a whole number, 0 or more/)
    })

    // dsh 0.1 has settings only in its web profile.
    if (host === NEW_HOST)
      test("text follows the host's language preference", async () => {
        const locale = { id: 'locale', name: '@deepseek-ai/dsh-client-locale', config: { preference: 'zh' } }
        const run = await play(profile, inTurn(['session_audit', {}]), { rows: [{ insert: [locale] }] })
        assert.match(run.results[0], /^UNKNOWN 无法判定/)
      })

    test('set_options may tighten and add, and nothing else', async () => {
      const refused = [
        { redact: { secrets: false } },
        { output: { dir: 'elsewhere' } },
        { exit: { error: 0 } },
        { gate: { strict: false } },
        { redact: { arg: 'hide' } },
      ]
      const tighter = { redact: { args: 'hide', secret_patterns: ['test'] }, output: { ndjson: true } }
      const run = await play(
        profile,
        inTurn(bash('npm test'), ...[...refused, tighter].map((patch) => ['set_options', patch])),
        { config: null },
      )
      const reasons = [
        /redact\.secrets is refused/,
        /output\.dir is refused/,
        /exit\.error is refused/,
        /gate is refused/,
        /did you mean redact\.args/,
        /"applied":true/,
      ]
      reasons.forEach((reason, index) => assert.match(run.results[index + 1], reason))
      assert.deepEqual(
        [...new Set(run.report.events.filter((event) => event.kind === 'tool_call').map((call) => call.args_summary))],
        ['[hidden]'],
      )
      assert.match(run.report.verdict.findings[0].message, /^`npm test` failed: 1 failed/)
      assert.equal(run.stream.length, run.report.events.length + 1)
    })

    test('session_audit: this session, a stored one, the list, and wrong arguments', async () => {
      const { id } = (await play(profile, inTurn(bash('npm test || true')))).report.session
      const calls = [
        { format: 'json' },
        { session_id: id.slice(0, 16) },
        { list_sessions: true },
        { format: 'xml' },
        { thresholds: { toolCallsInfo: 0 } },
        { session_id: '../x' },
        { thresholds: { toolCallsInfo: 2 }, format: 'markdown' },
        { compare_to: id },
      ]
      const { results } = await play(profile, inTurn(...calls.map((input) => ['session_audit', input])))
      const own = JSON.parse(results[0])
      assert.deepEqual(
        [own.schemaVersion, own.verdict.status, own.tools.totalCalls, own.tools.failureRate],
        ['1.0', 'unknown', 0, 0],
      )
      const expected = [
        /^FAIL: `npm test` failed: 1 failed, 0 passed \(`sum\.test\.js::adds`\)\n/,
        new RegExp(`${id} · FAIL · .* ago · `),
        /format must be one of text, markdown, json/,
        /toolCallsInfo must be a whole number, 1 or more/,
        /was not found/,
        /^## UNKNOWN.*`session_audit` called 6 times/s,
        /^FAIL → UNKNOWN.*At tool call 1\./s,
      ]
      expected.forEach((pattern, index) => assert.match(results[index + 1], pattern))
    })

    test('tools.enabled: false leaves the prompt unchanged', async () => {
      const run = await play(profile, { main: [] }, { config: { tools: { enabled: false } } })
      assert.deepEqual(
        [toolsSeen(run).filter((tool) => OURS.includes(tool.name)), run.report.outcome.status],
        [[], 'success'],
      )
    })
  })
}
