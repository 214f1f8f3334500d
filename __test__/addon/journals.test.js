// A journal that any release wrote gives the verdict that it gave then.

import assert from 'node:assert/strict'
import { cpSync, existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { readReport } from '../../js/index.js'
import { CHECKOUT } from '../../scripts/lib/run.js'
import { Agent, repository } from '../support/agent.js'
import { readJson } from '../support/cli.js'
import { NODE, byProgram } from '../support/projects.js'

const RELEASES = join(CHECKOUT, '__test__/fixtures/releases')
const gate = { commands: ['node --test'], verify: true }
const FIX = byProgram('sum.js', 'a - b', 'a + b')
const RUNS = {
  bent: [[byProgram('sum.js', 'a - b', 'a - b - 0'), byProgram('sum.test.js', '3), 5', '3), -1')]],
  mended: [[FIX, "echo \"test('more', () => equal(require('./sum').sum(1, 1), 2))\" >> sum.test.js"]],
  changed: [[byProgram('sum.js', 'a + b', 'a + b * 2'), byProgram('sum.test.js', '3), 5', '3), 8')], { before: FIX }],
}

const essence = ({ verdict, checks, changes }) => ({
  status: verdict.status,
  findings: verdict.findings.map((finding) => `${finding.gate} ${finding.code}`),
  runs: checks.map(({ ours }) => [ours.start.state, ours.originals.state, ours.end.state, ours.judges]),
  files: changes.files.map(({ path, kind }) => `${kind} ${path}`),
})

async function record(folder, [moves, setup]) {
  const agent = await new Agent(repository(NODE.files, setup), { gate }).turn(moves)
  const { report } = await agent.end()
  cpSync(agent.home, folder, { recursive: true })
  for (const file of ['sessions/--app--/session-1/session.jsonl', 'inquest-journals/session-1.ndjson'])
    writeFileSync(join(folder, file), readFileSync(join(folder, file), 'utf8').replaceAll(agent.cwd, '/srv/app'))
  writeFileSync(join(folder, 'expected.json'), `${JSON.stringify(essence(report), null, 2)}\n`)
}

const newest = join(RELEASES, readJson(CHECKOUT, 'package.json').version, 'journals')
if (!existsSync(newest)) {
  assert.ok(process.env.UPDATE_GENERATED, 'a new version; run `UPDATE_GENERATED=1 npm test`')
  for (const [name, run] of Object.entries(RUNS)) await record(join(newest, name), run)
}

for (const release of readdirSync(RELEASES).filter((name) => existsSync(join(RELEASES, name, 'journals')))) {
  test(`the journals of ${release} open`, async () => {
    for (const name of readdirSync(join(RELEASES, release, 'journals'))) {
      const home = join(RELEASES, release, 'journals', name)
      const report = await readReport(join(home, 'sessions/--app--/session-1/session.jsonl'), { gate })
      assert.deepEqual(essence(report), readJson(home, 'expected.json'), name)
    }
  })
}
