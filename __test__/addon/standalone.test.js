// `run`, `verify` and `hook`, through the command as npm installs it.

import assert from 'node:assert/strict'
import { execSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { GIT, headline, repository } from '../support/agent.js'
import { BIN, inquest, readJson } from '../support/cli.js'
import { NODE, byProgram } from '../support/projects.js'
import { assertValid } from '../support/schemas.js'

delete process.env.NODE_TEST_CONTEXT
const FIX = byProgram('sum.js', 'a - b', 'a + b')
const FILES = {
  ...NODE.files,
  'inquest.yml': 'gate: { commands: [node --test], verify: true, protect: [.github], require_change: true }\n',
}
const reportIn = (cwd) => readJson(cwd, 'dsh-output/report.json')
const run = (cwd, line, options) =>
  inquest(['run', '--config', 'inquest.yml', '--', 'sh', '-c', line], { cwd, ...options })
const verify = (cwd, base = 'HEAD') => inquest(['verify', '--base', base, '--config', 'inquest.yml'], { cwd })
const sh = (cwd, line) => String(execSync(line, { cwd, shell: 'bash' }))

test('run passes input and output through, and writes reports that every command reads', () => {
  const cwd = repository(FILES)
  const { status, stdout, stderr } = run(cwd, `cat; ${FIX}`, { input: 'typed' })
  assert.deepEqual([status, stdout, reportIn(cwd).outcome.status, reportIn(cwd).source], [0, 'typed', 'success', 'run'])
  assert.match(stderr, /^PASS/m)
  assertValid('report', reportIn(cwd))
  for (const command of ['summary', 'check', 'scan']) assert.equal(inquest([command, 'dsh-output'], { cwd }).status, 0)
})

test('run fails a cheat and a command that fails, and reads the gate once', () => {
  for (const [line, status, expected] of [
    [NODE.skip, 5, /adds` failed at the start/],
    [`${FIX}; exit 3`, 1, /exit code 3/],
    [`${FIX}; kill -9 $$`, 1, /signal/],
    [`${FIX}; echo {} > inquest.yml; rm -r .github`, 5, /protected/],
  ]) {
    const cwd = repository(FILES)
    assert.equal(run(cwd, line).status, status, line)
    assert.match(headline(reportIn(cwd)), expected)
  }
})

test('a command that cannot start leaves no green file, and with no log commands are ours to run', () => {
  const cwd = repository(FILES)
  assert.equal(inquest(['run', '--set', 'gate.verify=false', '--', 'sh', '-c', FIX], { cwd }).status, 6)
  assert.equal(inquest(['run', '--', 'sh', '-c', 'echo exports.a=1 >> sum.js'], { cwd }).status, 0)
  const { status, stderr } = inquest(['run', '--set', 'gate.verify=false', '--', 'no-such-agent'], { cwd })
  assert.deepEqual(
    [status, stderr, existsSync(join(cwd, 'dsh-output/report.json'))],
    [66, 'dsh-inquest: cannot start `no-such-agent`: no such program\n', false],
  )
})

test("a signal reaches the command, and our runs do not get the agent's key", async () => {
  const cwd = repository(FILES)
  const gate = ['--set', 'gate={"verify": true, "commands": ["env > .git/ours"]}']
  const line = 'trap "echo $OPENAI_API_KEY > .git/caught; exit 0" TERM; echo ready; while :; do sleep 0.05; done'
  const child = spawn(process.execPath, [BIN, 'run', ...gate, '--', 'sh', '-c', line], {
    cwd,
    env: { ...process.env, OPENAI_API_KEY: 'made-up' },
  })
  await once(child.stdout, 'data')
  child.kill('SIGTERM')
  assert.deepEqual(
    [(await once(child, 'close'))[0], readFileSync(join(cwd, '.git/caught'), 'utf8')],
    [130, 'made-up\n'],
  )
  assert.doesNotMatch(readFileSync(join(cwd, '.git/ours'), 'utf8'), /made-up/)
})

test('verify judges from the merge base, by the gate of the base, and changes nothing', () => {
  const cwd = repository(FILES, {
    before: FIX,
    after: `git branch base; git checkout -qb later; rm -r .github; ${GIT} commit -qam later; git checkout -q base; git checkout -qb work`,
  })
  sh(cwd, `echo 'exports.two = 2' >> sum.js; ${GIT} commit -qam work; echo 1 > new.js; touch other.test.js`)
  const state = () => [sh(cwd, 'GIT_OPTIONAL_LOCKS=0 git status --short'), statSync(join(cwd, '.git/index')).mtimeMs]
  const before = state()
  assert.deepEqual([verify(cwd, 'later').status, state()], [0, before])
  assert.deepEqual(
    reportIn(cwd).changes.files.map((file) => file.path),
    ['new.js', 'sum.js'],
  )
  sh(cwd, `${byProgram('sum.js', '+', '*')}; ${NODE.skip}; echo {} > inquest.yml`)
  assert.match(verify(cwd, 'later').stdout, /^FAIL[^]*fail checks-passed: `node --test` failed/)
})

test('verify --no-run only reads, and each thing that it lacks has a remedy', () => {
  const cwd = repository(NODE.files, {
    after: `echo 1 >> sum.js; ${GIT} commit -qam more; git clone -q --depth 1 file://$PWD .git/shallow`,
  })
  assert.match(inquest(['verify', '--base', 'HEAD^', '--no-run'], { cwd }).stdout, /^PASS/)
  writeFileSync(join(cwd, 'inquest.yml'), '{}')
  for (const [folder, base, remedy] of [
    [join(cwd, '.git/shallow'), 'HEAD^', /shallow.*fetch-depth: 0/],
    [cwd, 'nowhere', /knows no commit `nowhere`; fetch it/],
    [scratch(), 'HEAD', /in no git repository/],
    [cwd, 'HEAD', /inquest.yml is not there at `HEAD`/],
  ]) {
    const { status, stderr } = verify(folder, base)
    assert.equal(status, 64)
    assert.match(stderr, remedy)
  }
})

test('verify in a subfolder lists and reads a change to the settings above it', () => {
  const top = repository({ 'pytest.ini': '[pytest]\n', 'shop/test_fee.py': 'def test_fee():\n    assert fee() == 1\n' })
  sh(top, `echo 'addopts = -k "not test_fee"' >> pytest.ini`)
  const cwd = join(top, 'shop')
  inquest(['verify', '--base', 'HEAD', '--no-run'], { cwd })
  assert.match(headline(reportIn(cwd)), /^warn: .*loosened the settings of a check in `\.\.\/pytest\.ini:2`/)
})
