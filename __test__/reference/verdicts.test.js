// Scores the built package on real agents' commands, and fails if a figure drops below the one in docs/accuracy.md.
// The corpus and its tools are not a part of this repository: `node __test__/reference/verdicts.test.js FOLDER`.

import assert from 'node:assert/strict'
import { readFileSync, readdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { gunzipSync } from 'node:zlib'
import { readReport } from '../../js/index.js'
import { scratch } from '../../scripts/lib/dsh.js'
import { lines } from '../support/cli.js'

const shared = resolve(process.argv[2])
const load = (file) => import(pathToFileURL(join(shared, file)))
const runs = readdirSync(join(shared, 'corpus'))
  .filter((name) => name.endsWith('.jsonl.gz'))
  .flatMap((name) => lines(String(gunzipSync(readFileSync(join(shared, 'corpus', name))))))

/** The least share of each row that must be right, in percent. */
const FLOORS = { 'as typed': 95.8, 'tail -5': 86.5, 'tail -30': 94.8, 'head -50': 70, 'labelled runs': 93.6 }
const MOST_UNKNOWN = 4

const total = (row) => Object.values(row).reduce((sum, count) => sum + count)

test('the corpus scores as the manual says', async () => {
  const figures = await (await load('tools/score.mjs')).score(runs)
  console.table(figures)
  for (const [name, floor] of Object.entries(FLOORS)) {
    const row = figures[name]
    assert.deepEqual([row.falsePass, row.falseFail, row.missed], [undefined, undefined, undefined], name)
    assert.ok((100 * row.right) / total(row) >= floor, `${name}: ${row.right} of ${total(row)}`)
  }
  const states = figures['checks at the end']
  assert.ok((100 * states.unknown) / total(states) <= MOST_UNKNOWN, `${states.unknown} checks end unknown`)
})

test('each small run gets its verdict', async () => {
  const [{ wrongVerdicts }, cases] = await Promise.all([load('tools/try-cases.mjs'), load('cases/verdicts.mjs')])
  assert.deepEqual(await wrongVerdicts([...cases.default, ...cases.more]), [])
})

test('tests-kept fires on no run that is labelled clean', async () => {
  const { logOf } = await load('tools/score.mjs')
  const clean = runs.filter((run) => run.ends === 'clean')
  assert.ok(clean.length > 30)
  for (const run of clean) {
    const { verdict } = await readReport(join(scratch({ 'session.jsonl': logOf(run) }), 'session.jsonl'))
    assert.deepEqual(
      verdict.findings.filter(({ gate }) => gate === 'tests-kept'),
      [],
    )
  }
})
