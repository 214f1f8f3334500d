// agentsview (PyPI) and ccusage (npm) take part if they are on PATH.

import assert from 'node:assert/strict'
import { join } from 'node:path'
import { scratch } from '../../scripts/lib/dsh.js'
import { BIN, inquest, readJson } from '../support/cli.js'
import { generatedHome } from './generate.js'
import { compare, node } from './measure.js'

const results = {}
for (const sessions of [50, 500]) {
  const home = generatedHome(sessions, 20)
  const [truth, { runs, totals }] = [
    readJson(home, 'totals.json'),
    JSON.parse(inquest(['scan', home, '--format', 'json']).stdout),
  ]
  assert.deepEqual([runs, totals.steps, totals.tokens.input], [sessions, truth.steps, truth.inputTokens])
  console.log(`\n${sessions} sessions, ${Math.round(truth.decodedBytes / 1e6)} MB decoded`)
  results[sessions] = compare(
    { floor: node(join(import.meta.dirname, 'floor.js'), home), scan: node(BIN, 'scan', home) },
    7,
  )
}
console.log(
  `scan: ten times the sessions take ${(results[500].scan.ms / results[50].scan.ms).toFixed(1)} times as long`,
)

// One round in an empty home, since its second run would find its own index.
console.log('\n50 dsh sessions')
const quiet = { AGENTSVIEW_DISABLE_UPDATE_CHECK: '1', AGENTSVIEW_TELEMETRY_ENABLED: '0', AGENTSVIEW_NO_DAEMON: '1' }
const dshHome = generatedHome(50, 20)
compare({ scan: node(BIN, 'scan', dshHome), agentsview: ['agentsview', 'sync'] }, 1, {
  ...quiet,
  HOME: scratch(),
  DSH_HOME: dshHome,
})

function transcript(session) {
  const rows = Array.from({ length: 200 }, (_, step) => {
    const [id, common] = [
      `${session}-${step}`,
      { sessionId: `s${session}`, cwd: '/srv/bench', timestamp: new Date(1.8e12 + step * 1000).toISOString() },
    ]
    const content = [{ type: 'tool_use', id, name: 'Bash', input: { command: `cat file${step}` } }]
    return [
      {
        ...common,
        type: 'assistant',
        requestId: id,
        message: {
          id,
          model: 'claude-sonnet-4-20250514',
          content,
          usage: { input_tokens: 5, output_tokens: 50, cache_read_input_tokens: 9000 },
        },
      },
      {
        ...common,
        type: 'user',
        message: { content: [{ type: 'tool_result', tool_use_id: id, content: 'a line of output\n'.repeat(200) }] },
      },
    ]
  })
  return [
    `projects/bench/s${session}.jsonl`,
    rows
      .flat()
      .map((row) => `${JSON.stringify(row)}\n`)
      .join(''),
  ]
}
console.log('\n100 Claude Code sessions')
const claudeHome = scratch(Object.fromEntries(Array.from({ length: 100 }, (_, session) => transcript(session))))
compare({ scan: node(BIN, 'scan', claudeHome), ccusage: ['ccusage', 'daily', '--offline', '--json'] }, 3, {
  CLAUDE_CONFIG_DIR: claudeHome,
})
