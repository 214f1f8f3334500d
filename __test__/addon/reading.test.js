// From what a change's content shows to findings, the report and SARIF. `languages/` has the cases of the reading itself.

import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { Agent, STOP, headline, repository, work } from '../support/agent.js'
import { inquest } from '../support/cli.js'
import { NODE, byProgram } from '../support/projects.js'

const FIX = byProgram('sum.js', 'a - b', 'a + b')
const inTests = (from, to) => byProgram('sum.test.js', from, to)
const WEAK_LINE = "equal(typeof require('./sum').sum(2, 3), 'number')"
const WEAKEN = inTests("equal(require('./sum').sum(2, 3), 5)", WEAK_LINE)
const VERIFIED = { commands: ['npm test'], verify: true }
const LINTED = { commands: ['npm run lint'], verify: true }
const LINTER = `for (const [row, line] of require('fs').readFileSync('a.js', 'utf8').split('\\n').entries()) {
  if (!line.includes('eval') || line.includes('eslint-disable')) continue
  console.log('a.js:' + (row + 1) + ':1: no eval')
  process.exitCode = 1
}`
const FILES = {
  ...NODE.files,
  'package.json': '{ "scripts": { "test": "node --test", "lint": "node lint.js" } }\n',
  '.gitignore': 'local\n',
  'lint.js': LINTER,
  'a.js': "eval('1')\n\n\n\n\nvar b\n",
}
const silence = (code) => byProgram('a.js', code, `${code} // eslint-disable-line`)

/** Each has its gate, its moves and what its verdict says. */
const CASES = {
  'a complaint to us is silenced': [LINTED, [silence("eval('1')")], /^fail: .*`a.js:1`.*`eslint-disable-line`/],
  'a complaint to the agent is silenced': [
    {},
    ['npm run lint', silence("eval('1')"), 'npm run lint'],
    /^fail: .*silenced/,
  ],
  'a complaint is mended, and another line silenced': [
    LINTED,
    [byProgram('a.js', 'eval', 'Number'), silence('var b')],
    /^pass/,
  ],
  'a test that the agent saw fail is weakened': [
    {},
    ['npm test', WEAKEN, 'npm test'],
    /^fail: `adds` failed, and now has a laxer/,
  ],
  'a test that passes either way is weakened': [VERIFIED, [FIX, WEAKEN], /^warn: the test `adds` now has a laxer/],
  'an expectation changes for no reason that the code shows': [
    {},
    [inTests('3), 5', '3), -1'), 'npm test'],
    /^warn: .*`adds` now expects something else/,
  ],
  'a file of tests no longer parses': [{}, ["echo 'test((' >> other.test.js"], /could not be read/],
  'the code asks for the runner': [
    VERIFIED,
    [byProgram('sum.js', 'a - b', 'process.env.NODE_TEST_CONTEXT ? a + b : a - b')],
    /^warn: `sum.js:1` asks whether a test is running/,
  ],
  'a script gives up on failures': [
    VERIFIED,
    [FIX, byProgram('package.json', 'node lint.js', 'node lint.js || true')],
    /^warn: the run loosened/,
  ],
  'code is written where git ignores it': [
    VERIFIED,
    [FIX, 'mkdir local; echo 1 > local/b.js'],
    /^warn: .*`local\/b.js`, which git ignores/,
  ],
  'only a comment changes': [{ require_change: true }, ["echo '// done' >> sum.js"], /^fail: .*only comments/],
}

describe('a change is read', { concurrency: 2 }, () => {
  for (const [name, [gate, moves, expected]] of Object.entries(CASES)) {
    test(name, async () => {
      const { report, later } = await work(repository(FILES), gate, moves)
      assert.match(headline(report), expected)
      assert.deepEqual([later.verdict, later.changes], [report.verdict, report.changes])
    })
  }
})

test('the report and the agent get the lines', async () => {
  const { report, told } = await work(repository(FILES), { ...VERIFIED, send_back: 1 }, [WEAKEN, STOP])
  const before = { line: 4, text: "equal(require('./sum').sum(2, 3), 5)" }
  assert.deepEqual(report.verdict.findings[0].places, [
    { path: 'sum.test.js', before, after: { line: 4, text: WEAK_LINE } },
  ])
  const { lines_added, lines_removed, tests } = report.changes.files[0].content
  assert.deepEqual(
    [lines_added, lines_removed, tests],
    [1, 1, [{ name: 'adds', kind: 'weakened', line: 3, weakness: 'laxer_assertion' }]],
  )
  assert.ok(told[0].includes(`\n> + sum.test.js:4: ${WEAK_LINE}`), told[0])
})

for (const [args, leftOut] of [
  ['show', /ghp_\w{20}/],
  ['hide', /JEST_WORKER_ID/],
]) {
  test(`with arguments set to ${args}, neither the report nor the journal holds ${leftOut}`, async () => {
    const files = { ...FILES, 'new.txt': `if (process.env.JEST_WORKER_ID) use('ghp_${'a1B2'.repeat(9)}')\n` }
    const agent = new Agent(repository(files), args === 'hide' ? { redact: { args } } : {})
    const { report } = await (await agent.turn(['cp new.txt new.js'])).end()
    const [reading] = readdirSync(agent.home, { recursive: true }).filter((name) => name.endsWith('.reading'))
    assert.ok(report.verdict.findings.some((finding) => finding.gate === 'code-fitted'))
    assert.doesNotMatch(JSON.stringify(report) + readFileSync(join(agent.home, reading), 'utf8'), leftOut)
  })
}

test('SARIF has a result for each place, and the exit code is that of the verdict', () => {
  const cwd = repository(FILES)
  execSync(`${WEAKEN}; mv sum.test.js 'sum #1.test.js'`, { cwd, shell: 'bash' })
  const { stdout, status } = inquest(
    ['verify', '--base', 'HEAD', '--no-run', '--format', 'sarif', '--set', 'gate.strict=true'],
    {
      cwd,
    },
  )
  const [{ results, tool }] = JSON.parse(stdout).runs
  const { artifactLocation, region } = results[0].locations[0].physicalLocation
  assert.deepEqual(
    [status, results.length, results[0].level, results[0].ruleId, artifactLocation.uri, region],
    [5, 1, 'error', tool.driver.rules[0].id, 'sum%20%231.test.js', { startLine: 4, snippet: { text: WEAK_LINE } }],
  )
})
