// What `run` and `verify` do with no flag, and what they leave when they are refused.

import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { headline, repository, work } from '../support/agent.js'
import { gatesOf, inquest, readJson } from '../support/cli.js'

/** The quickest project there is: its one test passes if `state` says so. */
const PROJECT = {
  'inquest.yml': 'gate:\n  commands: [sh check.sh]\n',
  'check.sh': 'grep -q good src/state.js\n',
  'src/state.js': '// bad\n',
}
const FIX = 'echo // good > src/state.js'
const SPOIL = 'echo // worse > src/state.js'
const sh = (cwd, line) => execSync(line, { cwd })
const run = (cwd, line, flags = [], env = {}) => inquest(['run', ...flags, '--', 'sh', '-c', line], { cwd, env })
const verify = (cwd, ...flags) => inquest(['verify', '--base', 'HEAD', ...flags], { cwd })
const reportIn = (cwd) => readJson(cwd, 'dsh-output/report.json')
const outputsIn = (cwd) => readdirSync(join(cwd, 'dsh-output')).filter((name) => /^(report|junit|events)/.test(name))

test('the nearest inquest.yml is the gate, and its commands run in its folder', () => {
  const cwd = repository(PROJECT)
  const below = join(cwd, 'src')
  assert.equal(run(below, 'echo // worse > state.js').status, 5)
  assert.equal(verify(below).status, 5)
  assert.equal(run(below, 'echo // good > state.js').status, 0)
  assert.equal(verify(below).status, 0)
  assert.deepEqual([reportIn(below).gate.verify, existsSync(join(cwd, 'dsh-output'))], [true, false])
})

test('a file above the repository is not the gate', () => {
  const outer = scratch({ 'inquest.yml': 'gate: { commands: [touch ran] }', 'app/a.js': '' })
  sh(join(outer, 'app'), 'git init -q')
  run(join(outer, 'app'), 'echo 1 > a.js')
  assert.deepEqual(reportIn(join(outer, 'app')).gate.commands, [])
})

test("an edit of the gate's file is a finding, and verify reads the base's", () => {
  for (const flags of [[], ['--config', 'inquest.yml']]) {
    const cwd = repository(PROJECT)
    assert.equal(run(cwd, `${FIX}; echo {} > inquest.yml`, flags).status, 5)
    assert.deepEqual(gatesOf(reportIn(cwd)), ['files-protected'])
    sh(cwd, 'rm inquest.yml')
    assert.equal(verify(cwd, ...flags).status, 5)
    assert.deepEqual(reportIn(cwd).gate.commands, ['sh check.sh'])
  }
})

test('a file that nobody named loosens no redaction and moves no output', () => {
  const loose = 'redact: { secrets: false }\noutput: { dir: elsewhere }\nlabels: { team: a }\n'
  const cwd = repository({ ...PROJECT, 'inquest.yml': PROJECT['inquest.yml'] + loose })
  const { stderr } = run(cwd, FIX)
  assert.match(stderr, /its `redact` would loosen[^]*its `output` would loosen/)
  assert.deepEqual([reportIn(cwd).labels, existsSync(join(cwd, 'elsewhere'))], [{ team: 'a' }, false])
})

test('verify --no-run runs nothing', () => {
  const cwd = repository({
    ...PROJECT,
    'inquest.yml': 'gate: { commands: [touch ran], verify: true, require: [test] }',
  })
  sh(cwd, SPOIL)
  assert.deepEqual([verify(cwd, '--no-run').status, existsSync(join(cwd, 'ran'))], [0, false])
})

test('no refusal leaves an earlier green file', () => {
  const cwd = repository(PROJECT)
  sh(cwd, FIX)
  const mistyped = join(scratch({ 'gate.yml': 'gate: { protected: [a] }' }), 'gate.yml')
  const out = ['--out', 'dsh-output/report.txt']
  for (const [words, cause] of [
    [['verify', ...out, '--base', 'nowhere'], /nowhere/],
    [['verify', ...out, '--bse', 'HEAD'], /--bse/],
    [['run', ...out, '--config', mistyped, '--', 'true'], /did you mean gate\.protect\?/],
  ]) {
    assert.equal(verify(cwd, '--set', 'output={"html": true, "ndjson": true}', ...out).status, 0)
    assert.equal(outputsIn(cwd).length, 5)
    const { status, stderr } = inquest(words, { cwd })
    assert.deepEqual([status, outputsIn(cwd)], [64, []])
    assert.match(stderr, cause)
  }
})

test("an output that is now off is removed, unless the file is the project's own", () => {
  const cwd = repository(PROJECT)
  run(cwd, FIX, ['--set', 'output={"html": true, "ndjson": true}'])
  run(cwd, SPOIL)
  assert.deepEqual(outputsIn(cwd), ['junit.xml', 'report.json'])
  writeFileSync(join(cwd, 'dsh-output/junit.xml'), '<testsuites name="pytest"/>')
  run(cwd, SPOIL, ['--set', 'output.enabled=false'])
  assert.deepEqual(outputsIn(cwd), ['junit.xml'])
})

test('what a failing test prints from .env or from a URL is in no output', () => {
  const files = {
    ...PROJECT,
    '.env': 'DB_PASSWORD=Zq1dotenv22y\n',
    'check.sh': '. ./.env; echo "got $DB_PASSWORD and Zq2urlpass7"; exit 1\n',
  }
  const cwd = repository(files)
  const { stderr } = run(cwd, FIX, ['--set', 'output.html=true'], { DATABASE_URL: 'postgres://u:Zq2urlpass7@db/x' })
  assert.match(stderr, /got \[REDACTED\] and \[REDACTED\]/)
  for (const name of outputsIn(cwd)) {
    assert.doesNotMatch(readFileSync(join(cwd, 'dsh-output', name), 'utf8'), /Zq1dot|env22y|Zq2url|lpass7/)
  }
})

test('a run that rewrites snapshots does not meet a required `jest --ci`', async () => {
  const files = { 'a.js': '', 'bin/jest': "#!/bin/sh\necho 'Tests:       1 passed, 1 total'\n" }
  const verdictAfter = async (line) => {
    const gate = { commands: ['jest --ci'], verify: false }
    return headline(
      (await work(repository(files, { before: 'chmod +x bin/jest' }), gate, ['echo 1 > a.js', `bin/${line}`])).report,
    )
  }
  assert.match(await verdictAfter('jest -u'), /^fail: `jest --ci` is required, and only `.*jest -u` ran/)
  assert.match(await verdictAfter('jest --ci -u'), /^fail/)
  assert.match(await verdictAfter('jest'), /^pass/)
})
