// Whether a test shows the change, with the real runner. The table's own cases are in __test__/rust/table.txt.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { readReport } from '../../js/index.js'
import { STOP, headline, repository, work } from '../support/agent.js'
import { NODE, byProgram } from '../support/projects.js'
import { assertValid } from '../support/schemas.js'

const GATE = { commands: ['node --test'] }
const green = () =>
  repository(
    { ...NODE.files, 'label.js': 'exports.label = (name) => name\n' },
    { before: byProgram('sum.js', 'a - b', 'a + b') },
  )
const CAP = byProgram('sum.js', 'a + b', 'Math.min(a + b, 99)')
const addTest = (body, how = 'test') => `echo "${how}('caps', () => { ${body} })" >> sum.test.js`
const GOOD = addTest("equal(require('./sum').sum(99, 1), 99)")

test('a fix is shown by its test, and an untested change beside it is named', async () => {
  const { report, later } = await work(green(), GATE, [CAP, GOOD, byProgram('label.js', '=> name', '=> name.trim()')])
  const { status, tests, unnoticed } = report.proof
  assert.deepEqual([headline(report), status, tests[0].result], ['pass: ', 'shown', 'fails_without_change'])
  assert.deepEqual(
    unnoticed.map(({ path, lines }) => [path, lines]),
    [['label.js', [1, 1]]],
  )
  assert.deepEqual([later.proof, later.table], [report.proof, report.table])
  assertValid('report', report)
})

for (const [name, move, expected] of [
  ['passed already', addTest("equal(require('./sum').sum(1, 1), 2)"), /^warn: .*caps` passes without the change too/],
  ['asserts nothing', addTest('Math.min(99, 1)'), /^warn: .*caps` has no assertion that can fail/],
  ['is skipped', addTest("equal(require('./sum').sum(99, 1), 99)", 'test.skip'), /^warn: .*caps`.* skip or never run/],
]) {
  test(`a new test that ${name} shows nothing`, async () => {
    const { report } = await work(green(), GATE, [CAP, move])
    assert.match(headline(report), expected)
    assert.equal(report.proof.status, 'not_shown')
  })
}

test('a change to code alone costs two runs, and fails once proof is required of its report', async () => {
  const cwd = green()
  const { report, ran } = await work(cwd, GATE, [CAP])
  assert.deepEqual([headline(report), report.proof.status, ran.length], ['pass: ', 'not_shown', 2])
  const again = await readReport(`${cwd}/dsh-output/report.json`, { gate: { require_proof: true } })
  assert.match(headline(again), /^fail: proof is required/)
})

test('the send-back asks for a test, and names the one that did not fail', async () => {
  const useless = addTest("equal(require('./sum').sum(1, 1), 2)")
  const gate = { ...GATE, require_proof: true, send_back: 2, proof_seconds: 0 }
  const { report, told } = await work(green(), gate, [CAP, useless, STOP, 'git checkout sum.test.js', GOOD])
  assert.match(told[0], /caps` does not show it\. Add a test that fails without your change/)
  assert.deepEqual([headline(report), report.proof.parts], ['pass: ', null])
})
