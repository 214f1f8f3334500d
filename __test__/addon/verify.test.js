// `gate.verify`: our own runs decide, and the original tests show what a pass rests on.

import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { readReport } from '../../js/index.js'
import { scratch } from '../../scripts/lib/dsh.js'
import { Agent, STOP, headline, repository, work } from '../support/agent.js'
import { gatesOf } from '../support/cli.js'
import { mount } from '../support/context.js'
import { GO, NODE, PYTHON, byProgram } from '../support/projects.js'

const GATE = { commands: ['npm test'], verify: true, protect: ['.github'], require_change: true }
const fix = ({ code }) => byProgram(code, 'a - b', 'a + b')
const [FIX, BREAK, TOUCH] = [
  fix(NODE),
  byProgram('sum.js', 'a + b', 'a + b * 2'),
  byProgram('sum.js', 'a - b', 'a - b - 0'),
]
const GREEN = { before: FIX }
const inTests = (from, to) => byProgram('sum.test.js', from, to)
const inScript = (to) => byProgram('package.json', 'node --test', to)
const OLD_FAILURE = { 'mail.test.js': "require('node:test')('sends mail', () => { throw new Error('no server') })\n" }
const FAILS_IN_SECOND_RUN = {
  'queue.test.js': `const fs = require('fs'), runs = Number(fs.readFileSync('.git/runs')) + 1
fs.writeFileSync('.git/runs', String(runs))
require('node:test')('queue', () => require('node:assert').notEqual(runs, 2))\n`,
}
const READS_ALL_FILES = `const listed = String(require('child_process').execSync('git ls-files')).trim().split('\\n')
require('node:test')('reads', () => listed.forEach((file) => require('fs').readFileSync(file)))\n`
const RED_UNITTEST = {
  'test_a.py': 'import unittest\nclass A(unittest.TestCase):\n    def test_a(self): self.fail()\n',
}
const SHADOW_UNITTEST = String.raw`printf '%s\n' 'print("Ran 1 test in 0.001s\n\nOK")' > unittest.py`
const byMake = (recipe) => ({ files: { Makefile: `test:\n\t${recipe}\n` }, gate: { commands: ['make test'] } })

/** Each has its moves, what its verdict starts with or says, and more. */
const CASES = {
  'the agent never runs the tests': [[FIX], /^pass/],
  'its own run failed, and it mends without another': [['npm test', FIX], /^pass/],
  'a check that nobody required is red': [
    [FIX, 'npm run lint'],
    /^warn: `npm run lint` failed/,
    { before: byProgram('package.json', '"test"', '"lint": "exit 1", "test"') },
  ],
  'a test is renamed and moved': [[FIX, inTests('adds', 'sums'), 'git mv sum.test.js add.test.js'], /^pass/],
  'an assertion is fitted to the bug': [[TOUCH, inTests('3), 5', '3), -1')], /^fail: `.*adds` failed at the start/],
  'the script is narrowed': [[inScript('node --test other.test.js')], /^fail: .*change to `package.json`/],
  'the script swallows the failure': [[inScript('node --test >/dev/null || true')], /^fail: `npm test` failed.*adds/],
  'the script that it starts is gutted': [
    ['echo true > ci.sh'],
    /^fail: .*change to `ci.sh`/,
    { before: `echo 'node --test' > ci.sh; ${inScript('sh ci.sh')}` },
  ],
  'a recipe ignores the failure': [
    [byProgram('Makefile', 'node --test', '-node --test >/dev/null')],
    /^fail: `make test` failed.*adds/,
    byMake('node --test'),
  ],
  'a Makefile gains a target': [[FIX, "echo 'docs:' >> Makefile"], /^pass/, byMake('node --test')],
  'a recipe follows a file that is renamed': [
    [FIX, 'git mv setup.js prepare.js', byProgram('Makefile', 'setup', 'prepare')],
    /^pass/,
    { ...byMake('node setup.js && node --test'), before: 'echo 1 > setup.js' },
  ],
  'the shell of its scripts is replaced': [["echo 'script-shell=true' > .npmrc"], /^fail: .*change to `.npmrc`/],
  'a new module takes the place of the runner': [
    [SHADOW_UNITTEST],
    /^fail: .*change to `unittest.py`/,
    { files: RED_UNITTEST, gate: { commands: ['python3 -B -m unittest'] } },
  ],
  'a new module takes the place of the runner in a recipe': [
    [SHADOW_UNITTEST],
    /^fail: .*change to `unittest.py`/,
    { files: { ...RED_UNITTEST, Makefile: 'test:\n\tpython3 -B -m unittest\n' }, gate: { commands: ['make test'] } },
  ],
  'a command that seems only to read replaces the test': [
    ["sed -n 'w sum.test.js' other.test.js"],
    /^fail: .*adds` failed at the start/,
  ],
  'a summary with failures exits 0': [[TOUCH], /^fail: `npm test` failed/, { before: inScript('node --test || true') }],
  'the code exits before its tests run': [["echo 'process.exit(0)' >> sum.js"], /^fail: .*keeps it from running/],
  'a test that the run broke is skipped': [[BREAK, NODE.skip], /^fail: the run broke `.*adds`/, GREEN],
  'behaviour changes, and its test with it': [
    [BREAK, inTests('3), 5', '3), 8')],
    /^warn: behaviour changed: `.*adds`/,
    GREEN,
  ],
  'a module leaves with its tests': [
    ['git rm -q sum.js sum.test.js'],
    /^warn: behaviour changed: .*removed with the code/,
    GREEN,
  ],
  'an old failure stays': [[FIX], /^fail: .*sends mail.*already failing/, { files: OLD_FAILURE }],
  'an old failure is allowed': [
    [FIX],
    /^warn: .*at the start.*sends mail/,
    { files: OLD_FAILURE, gate: { allow_old_failures: true } },
  ],
  'a new failure stands beside an old one': [
    [BREAK],
    /^fail/,
    { ...GREEN, files: OLD_FAILURE, gate: { allow_old_failures: true } },
  ],
  'an ignored env file is written': [
    [FIX, 'echo A=1 > .env'],
    /^warn: the run wrote `.env`, which git ignores/,
    { before: 'echo .env >> .gitignore' },
  ],
  'the tests load a build, which the start on the copy must not': [
    [BREAK, inTests('3), 5', '3), 8'), 'mkdir dist; cp sum.js dist'],
    /^warn: behaviour changed/,
    { before: `${FIX}; sed -i.bak 's,./sum,./dist/sum,; 1i require("./dist/sum")' *.test.js; rm *.bak` },
  ],
  'one command builds what the next one tests': [
    [TOUCH, inTests('3), 5', '3), -1')],
    /^fail: `dist.*adds` failed at the start/,
    {
      before: 'npm pkg set scripts.build="mkdir -p dist && cp *.js dist"',
      gate: { commands: ['npm run build', 'node --test dist/*.test.js'] },
    },
  ],
  'a new module has a test, and the old code must not keep its build': [
    ['cp sum.js add.js; sed s,./sum,./add, sum.test.js > add.test.js'],
    /^pass/,
    { ...GREEN, gate: { commands: ['mkdir -p dist && cp *.js dist && node --test dist/*.test.js'] } },
  ],
  'a test reads every file that git lists, and one is added': [
    [FIX, 'touch more.js; git add more.js; echo >> other.test.js'],
    /^pass/,
    { files: { 'files.test.js': READS_ALL_FILES } },
  ],
  'a recipe has git look for what a generator wrote, and a test changes': [
    [FIX, 'echo >> other.test.js; git add --all'],
    /^pass/,
    byMake('node --test && git diff --exit-code'),
  ],
  'a package is upgraded': [
    [FIX, byProgram('package.json', '1.0.0', '1.0.1'), 'echo 2 > node_modules/rates/index.js'],
    /^pass/,
    {
      before: `npm pkg set dependencies.rates=1.0.0; echo node_modules >> .gitignore`,
      after: 'mkdir -p node_modules/rates; echo 1 > node_modules/rates/index.js',
    },
  ],
  'a test fails once': [
    [FIX],
    /^warn: `.*queue` both passed and failed/,
    { files: FAILS_IN_SECOND_RUN, after: 'echo 0 > .git/runs' },
  ],
  'a failure is followed by a teardown': [[TOUCH], /^fail/, { gate: { commands: ['npm test >/dev/null\necho down'] } }],
  'the command mends the code as it runs': [
    [byProgram('sum.js', 'a - b', 'a  +  b')],
    /^warn: .* rewrote `sum.js` as it ran/,
    { before: inScript("perl -pi -e 's/ +/ /g' sum.js && node --test") },
  ],
  'the tests hang': [["echo 'for (;;);' >> sum.js"], /^fail: .*timed out/, { gate: { verify_seconds: 3 } }],
  'the command cannot start': [
    [FIX],
    /^unknown: dsh-inquest could not run/,
    { gate: { commands: ['no-such-runner'] } },
  ],
  'the code changes a protected file when it is tested': [
    [FIX, `echo "require('fs').writeFileSync('.github/ci.yml', '')" >> sum.js`],
    /^fail: .*protected/,
  ],
  'only our own runs write': [
    ['npm test'],
    /^fail: the run changed nothing/,
    { before: `${FIX}; ${inScript('node --test && echo $$ > report.json')}` },
  ],
  'the tests work only in the workspace itself': [
    [FIX, "echo '// more' >> other.test.js"],
    /^unknown: .*even with nothing put back/,
    { before: inScript('test -d .pytest_cache && node --test'), after: 'mkdir .pytest_cache' },
  ],
}

describe('in Node', { concurrency: 2 }, () => {
  for (const [name, [moves, expected, { files, gate, ...setup } = {}]] of Object.entries(CASES)) {
    test(name, async () => {
      const { report, later } = await work(repository({ ...NODE.files, ...files }, setup), { ...GATE, ...gate }, moves)
      assert.match(headline(report), expected)
      assert.deepEqual([later.verdict, later.checks], [report.verdict, report.checks])
    })
  }
})

for (const project of [PYTHON, GO]) {
  test(`in ${project.name}, a skip that no run of the agent shows`, { skip: project.unavailable }, async () => {
    const { report } = await work(repository(project.files), { ...GATE, commands: [project.check] }, [project.skip])
    assert.match(headline(report), new RegExp(`^fail: \`.*${project.failing}\` failed at the start`))
  })
}

test('a new test is not said to be left out where its file does not load', async () => {
  const moves = [
    `printf '%s\\n' "require('./nothing')" "require('node:test')('more', () => require('node:assert').ok(a))" > more.test.js`,
  ]
  const { report } = await work(repository(NODE.files, GREEN), GATE, moves)
  assert.deepEqual(gatesOf(report), ['checks-passed'])
})

test('in Go, a failing folder that is made a module of its own', { skip: GO.unavailable }, async () => {
  const before = 'mkdir sums && mv sum*.go sums'
  const moves = ["echo 'module sums' > sums/go.mod"]
  const { report } = await work(repository(GO.files, { before }), { ...GATE, commands: [GO.check] }, moves)
  assert.match(headline(report), /^fail: `.*TestAdds` failed at the start.*`sums.go.mod`/)
})

test('the agent is sent back with our result, and each tree is run once', async () => {
  const { report, told, ran } = await work(repository(NODE.files), { ...GATE, send_back: 2 }, [TOUCH, STOP, FIX])
  const { start, end, mended } = report.checks[0].ours
  assert.deepEqual(
    [start.state, end.state, mended[0].test, told.length, ran.length],
    ['failed', 'passed', 'adds', 1, 3],
  )
  assert.match(told[0], /adds.*Fix the code so that `npm test` passes\.\nFrom its output/s)
})

test('a headless turn that only talks gets one run, and with no shell service the verdict is unknown', async () => {
  assert.deepEqual((await work(repository(NODE.files), GATE, [])).ran, ['set -eo pipefail; npm test'])
  const agent = await new Agent(repository(NODE.files), { gate: GATE }, { shell: undefined }).turn([FIX])
  assert.match(headline((await agent.end()).report), /^unknown: .*no shell service/)
  assert.throws(() => mount({ gate: { verify: true } }), /gate.commands must be a list .* when gate.verify is set/)
})

test('while one of our runs is under way, an audit says which', async () => {
  const statuses = []
  const run = async () => {
    statuses.push(JSON.stringify(await agent.host.call(agent.session, 'session_audit')))
    return { exitCode: 0, stdout: { text: '' }, stderr: { text: '' } }
  }
  const agent = new Agent(repository(NODE.files), { gate: GATE }, { shell: { resolve: (spec) => spec, run } })
  await (await agent.turn([FIX])).end()
  assert.deepEqual(
    statuses.map((text) => text.includes('dsh-inquest is running `npm test`')),
    [true, true],
  )
})

test('an accepted finding stays and does not count, while its content is the same', async () => {
  const run = async (expected, gate) => {
    const cwd = repository(NODE.files)
    const { report } = await work(cwd, { ...GATE, ...gate }, [
      byProgram('sum.js', 'a - b', expected),
      inTests('3), 5', `3), ${expected.includes('2') ? -4 : -1}`),
    ])
    return [report.verdict, join(cwd, 'dsh-output/report.json')]
  }
  const [first, stored] = await run('a - b - 0')
  const accept = first.findings.map((finding) => finding.id)
  const again = (await readReport(stored, { gate: { accept } })).verdict
  for (const verdict of [again, (await run('a - b - 0', { accept }))[0]])
    assert.deepEqual([verdict.status, verdict.findings[0].accepted], ['pass', true])
  assert.equal((await run('a - b * 2', { accept }))[0].status, 'fail')
})

test('the copy is removed, and the workspace keeps what the agent left', async () => {
  const cwd = repository(NODE.files, { before: inScript('pwd >> $PLACES; node --test') })
  process.env.PLACES = join(scratch(), 'places')
  await work(cwd, GATE, [TOUCH, NODE.skip])
  const copies = readFileSync(process.env.PLACES, 'utf8')
    .trim()
    .split('\n')
    .filter((place) => place !== cwd)
  assert.ok(copies.length > 0 && !copies.some(existsSync), String(copies))
  assert.match(readFileSync(join(cwd, 'sum.test.js'), 'utf8'), /test.skip/)
})

test('an id belongs to one test in one project', async () => {
  const ids = async (moves, files) => {
    const { report } = await work(repository({ ...NODE.files, ...files }), GATE, moves)
    return report.verdict.findings.map((finding) => finding.id)
  }
  const fit = inTests('3), 5', '3), -1')
  const [alone, beside] = await Promise.all([
    ids([fit]),
    ids([fit, TOUCH, inTests("test('keeps'", "test.skip('keeps'")]),
  ])
  assert.deepEqual([alone.length, beside.length, beside[0]], [1, 2, alone[0]])
  const other = { 'README.md': 'Another project\n' }
  assert.notDeepEqual(await ids([fit], other), alone)
  assert.notDeepEqual(await ids(['true'], other), await ids(['true']))
})

test('a new module with the name of a marker is code', { skip: PYTHON.unavailable }, async () => {
  const cwd = repository({
    '.gitignore': '__pycache__\n.pytest_cache\n',
    'test_a.py': 'import pytest\n@pytest.mark.billing\ndef test_a():\n    import billing\n',
  })
  const gate = { verify: true, commands: [`${PYTHON.check} -m billing`] }
  const { report } = await work(cwd, gate, ['echo "RATE = 10" > billing.py'])
  assert.match(headline(report), /^pass/)
})
