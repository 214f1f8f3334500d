// agentsview (PyPI) and ccusage (npm) take part if they are on PATH.

import assert from 'node:assert/strict'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratch } from '../../scripts/lib/dsh.js'
import { BIN, inquest, logsUnder, readJson } from '../support/cli.js'
import { generatedHome } from './generate.js'
import { compare, node } from './measure.js'
import { writeTranscript } from './transcripts.js'

function assertSums(home, sessions) {
  const [truth, { runs, totals }] = [
    readJson(home, 'totals.json'),
    JSON.parse(inquest(['scan', home, '--format', 'json']).stdout),
  ]
  assert.deepEqual([runs, totals.steps, totals.tokens.input], [sessions, truth.steps, truth.inputTokens])
  console.log(`\n${sessions} sessions, ${Math.round(truth.decodedBytes / 1e6)} MB decoded`)
}

const results = {}
for (const sessions of [50, 500]) {
  const home = generatedHome(sessions, 20)
  assertSums(home, sessions)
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

const claudeHome = generatedHome(300, 50, writeTranscript, 'claude-')
assertSums(claudeHome, 300)
compare({ ccusage: ['ccusage', 'daily', '--offline', '--json'], scan: node(BIN, 'scan', claudeHome) }, 5, {
  CLAUDE_CONFIG_DIR: claudeHome,
})

// Ten reports, each under many ids, with one folder for each as a CI job uploads them.
const reports = logsUnder(dshHome)
  .slice(0, 10)
  .map((log) => inquest(['render', log, '--set', 'labels.prompt=v1']).stdout)
const [artifacts, stored] = [scratch(), {}]
let written = 0
for (const count of [2000, 20_000]) {
  for (; written < count; written++) {
    mkdirSync(join(artifacts, `job-${written}`))
    const report = reports[written % reports.length].replaceAll('session-bench-', `session-${written}-`)
    writeFileSync(join(artifacts, `job-${written}/report.json`), report)
  }
  assert.equal(JSON.parse(inquest(['scan', artifacts, '--format', 'json']).stdout).runs, count)
  console.log(`\n${count} stored reports of ${Math.round(reports[0].length / 1000)} kB`)
  const scan = (...flags) => node(BIN, 'scan', artifacts, ...flags)
  stored[count] = compare(
    { text: scan('--by', 'week'), html: scan('--format', 'html'), ndjson: scan('--format', 'ndjson') },
    3,
  )
}
rmSync(artifacts, { recursive: true })
console.log(
  `scan: ten times the reports take ${(stored[20_000].text.ms / stored[2000].text.ms).toFixed(1)} times as long`,
)
