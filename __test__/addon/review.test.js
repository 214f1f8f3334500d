// What a reviewer is shown of our own runs, in every format.

import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Agent, repository, work } from '../support/agent.js'
import { inquest, readJson } from '../support/cli.js'
import { NODE, byProgram } from '../support/projects.js'

const GATE = { commands: ['npm test'], verify: true }
const FIX = byProgram('sum.js', 'a - b', 'a + b')
const FIT_THE_TEST = byProgram('sum.test.js', '3), 5', '3), -1')

async function reviewOf(moves, setup) {
  const cwd = repository(NODE.files, setup)
  await work(cwd, GATE, moves)
  return (...words) => inquest([...words, 'dsh-output/report.json'], { cwd }).stdout
}

const asWords = (html) => html.replaceAll(/<\/?code>/g, '`').replaceAll(/<[^>]+>/g, '')
const allThree = (show, ...flags) => [
  show('check', ...flags),
  show('summary', ...flags),
  asWords(show('render', '--format', 'html', ...flags)),
]

const ENV = { NODE_TEST_CONTEXT: undefined }
const GATE_FILE = 'gate:\n  commands: [npm test]\n'
const addTest = (name, body) => `echo "test('${name}', () => ${body})" >> sum.test.js`

/** A repository in which `change` was made on a branch. */
function changed(change, files = {}, before = ':') {
  const after = `git branch base && git checkout -qb topic && ${change}`
  return repository({ ...NODE.files, 'inquest.yml': GATE_FILE, ...files }, { before, after })
}

function verified(cwd, flags = [], env = {}) {
  const { stdout } = inquest(['verify', '--base', 'base', ...flags], { cwd, env: { ...ENV, ...env } })
  return { stdout, show: (...words) => inquest([...words, 'dsh-output/report.json'], { cwd }).stdout }
}

test('a pass says what was measured, and names its command once', async () => {
  const show = await reviewOf(['npm test', 'npm test', FIX])
  for (const shown of allThree(show)) {
    assert.match(shown, /PASS:? 1 check passed in our own run \(tests: 1 mended\); a test shows the change/)
    assert.match(shown, /Merge it if it is what you asked for/)
    assert.match(shown, /`npm test` 3 passed · at the start: 1 failed, 2 passed/)
    assert.match(shown, /✓ `sum\.test\.js::adds` mended/)
  }
  assert.equal(show('summary').match(/npm test/g).length, 1)
  assert.match(show('audit'), /run by the agent; our own run decides/)
  assert.doesNotMatch(show('audit'), /✗|`npm test` failed/)
  assert.match(show('audit', '--explain'), /`sum\.js`: code, because it is source that declares no test/)
  const junit = show('render', '--format', 'junit')
  assert.match(junit, /classname="check\.ours"[^>]*>\s*<system-out>✓ `npm test` 3 passed/)
  assert.match(junit, /name="proof" value="shown"/)
  assert.doesNotMatch(junit, /<failure|<error/)
  assert.deepEqual(JSON.parse(show('scan', '--format', 'json')).failing_commands, [])
})

test("a broken test has its assertion's message, and its finding leads to the agent's own attempt", async () => {
  const show = await reviewOf([byProgram('sum.js', 'a + b', 'a * b'), 'npm test'], { before: FIX })
  for (const shown of allThree(show)) assert.match(shown, /✗ `sum\.test\.js::adds` broken[^✗]{0,40}6 == 5/)
  assert.match(show('render', '--format', 'junit'), /sum\.test\.js::adds\s+6 == 5/)
  assert.doesNotMatch(show('audit'), /6 == 5/)
  assert.match(show('check'), /checks-passed: as above \(seq \d+\)/)
  assert.match(show('render', '--format', 'html'), /the agent's own attempt: <(a|small)/)
})

test('in the web chat, the cut first line keeps the proof, and a finding is accepted by a command', async () => {
  const cwd = repository(NODE.files, { before: FIX })
  const agent = new Agent(cwd, { gate: GATE }, { webServer: {} })
  await agent.turn([byProgram('sum.js', 'a + b', 'a * b')])
  const audit = await agent.command('session-audit', '')
  assert.match(audit.split('\n')[0], /^FAIL: .{20,45}…; no test shows the change$/)
  assert.match(audit, /`\/gate accept f\w+`/)
  await agent.end()
  assert.match(inquest(['summary', 'dsh-output/report.json'], { cwd }).stdout, /`\/gate accept f\w+`/)
})

test('each new test says what it shows, and the first line says that none shows the change', () => {
  const tests = [
    addTest('old news', "equal(require('./sum').sum(1, 1), 2)"),
    addTest('toothless', 'equal(1, 1)'),
    `echo "test.skip('idle', () => equal(require('./sum').sum(1, 2), 3))" >> sum.test.js`,
  ]
  const { show } = verified(changed([byProgram('sum.js', 'a + b', 'b + a'), ...tests].join(' && '), {}, FIX))
  for (const shown of allThree(show)) {
    assert.match(shown, /WARN[^\n]*no test shows the change/)
    assert.match(shown, /need no accepting/)
    assert.match(shown, /old news` added · passed already/)
    assert.match(shown, /toothless` added · .*cannot fail/)
    assert.match(shown, /idle` added · never ran/)
  }
  assert.match(show('summary'), /^## ⚠️ WARN · no test shows the change\n/)
})

test('a report of verify names its branch, base and commit, and keeps and times our runs', () => {
  const printing = 'console.log(__filename, "sk-abcdefgh12345678")\n'
  const cwd = changed(`${FIX} && echo 'exports.untested = 1' > more.js`, { 'print.test.js': printing })
  const { stdout, show } = verified(cwd)
  const commit = execSync('git rev-parse HEAD', { cwd, encoding: 'utf8' }).slice(0, 10)
  for (const shown of [stdout, ...allThree(show)]) {
    assert.match(shown, new RegExp(`Branch \`topic\` at \`${commit}\`.* against \`base\``))
    assert.match(shown, /s, with [\d.]+m?s of our own runs/)
    assert.match(shown, /Parts that no test notices:?(\*\*:)? 1, out of 2 tried.*\+ exports\.untested = 1/s)
    assert.match(shown, /`runs\.log`/)
  }
  const { overview, checks } = readJson(cwd, 'dsh-output/report.json')
  assert.ok(overview.own_runs_ms >= checks[0].ours.duration_ms)
  const log = readFileSync(join(cwd, 'dsh-output/runs.log'), 'utf8')
  assert.match(log, /━━ npm test: the new code with the new tests: passed.*print\.test\.js \[REDACTED\]/s)
  assert.ok(!log.includes('abcdefgh12345678') && !log.includes(cwd), log)

  const hidden = verified(cwd, ['--set', 'redact.args=hide', '--set', 'gate.proof_seconds=0'])
  assert.ok(!existsSync(join(cwd, 'dsh-output/runs.log')) && !hidden.stdout.includes('runs.log'))
})

test('a failed run of verify names the variables that it did not get, and the label that accepts it', () => {
  const cwd = changed('echo "syntax error(" >> sum.js', {}, FIX)
  const { stdout, show } = verified(cwd, [], { SHOP_API_KEY: 'abcdefgh12345678' })
  for (const shown of [stdout, ...allThree(show)]) {
    assert.match(shown, /`gate\.pass_env`:.*`SHOP_API_KEY`/)
    assert.match(shown, /Unexpected identifier/)
    assert.match(shown, /`inquest-accept:(f\w+)`.*`--set gate\.accept=\1`/s)
  }
})

test('when the copy is at fault, its output says why', () => {
  const atHome = `echo "test('at home', () => equal(__dirname, '$PWD', 'this is not home'))" >> other.test.js`
  const change = `${byProgram('sum.js', 'a + b', 'b + a')} && ${addTest('more', "equal(require('./sum').sum(1, 1), 2)")}`
  const { stdout, show } = verified(changed(change, {}, `${FIX} && ${atHome}`))
  for (const shown of [stdout, ...allThree(show)]) assert.match(shown, /not on our copy of it.*this is not home/s)
})

test('it says so if nothing was run, no test ran, or a command gave no names', () => {
  const cwd = changed(FIX, { 'ci.sh': 'true\n' })
  assert.match(verified(cwd, ['--no-run']).stdout, /^PASS: [^\n]*nothing was run\nNo test was seen to pass/)
  assert.match(verified(cwd, ['--set', 'gate.commands=sh ci.sh']).stdout, /judged by its status alone/)
  const empty = changed(FIX, {}, 'rm *.test.js')
  assert.match(verified(empty).stdout, /`npm test` ran no tests/)
})

test("SARIF's paths start at the repository's top, its braces are doubled, and unnoticed parts are notes", () => {
  const files = Object.entries({ ...NODE.files, 'inquest.yml': GATE_FILE }).map(([path, text]) => [`app/${path}`, text])
  const change = [FIX, addTest('gives {0}', 'equal(1, 1)'), "echo 'exports.untested = 1' > more.js"].join(' && ')
  const top = repository(Object.fromEntries(files), { after: `git branch base && cd app && ${change}` })
  const [{ results, properties }] = JSON.parse(verified(join(top, 'app'), ['--format', 'sarif']).stdout).runs
  const places = results.map(({ level, locations }) => [level, locations[0].physicalLocation.artifactLocation.uri])
  assert.deepEqual(places, [
    ['warning', 'app/sum.test.js'],
    ['note', 'app/more.js'],
  ])
  assert.match(results[0].message.text, /gives \{\{0\}\}/)
  assert.equal(properties.proof.status, 'shown')
})

test('a test that was fitted to the bug is not called mended, and the line that accepts it works', async () => {
  const show = await reviewOf([FIT_THE_TEST])
  for (const shown of allThree(show)) {
    assert.match(
      shown,
      /with the original tests: 1 failed.*adds` not passing as first written.*As first written: -1 == 5/s,
    )
    assert.doesNotMatch(shown, /mended/)
  }
  const lines = allThree(show).map((shown) => /`accept: \[(.+?)\]`/.exec(shown)[1])
  assert.equal(new Set(lines).size, 1)
  for (const shown of allThree(show, '--set', `gate.accept=${lines[0].replaceAll(' ', '')}`)) {
    assert.match(shown, /(PASS|WARN).*accepted/s)
    assert.doesNotMatch(shown, /accept: \[/)
  }
})

test('a run with no log says so, and gives no figures of nothing', () => {
  const cwd = repository(NODE.files)
  const env = { NODE_TEST_CONTEXT: undefined }
  const gate = ['--set', 'gate.commands=npm test', '--set', 'gate.verify=true']
  assert.equal(inquest(['run', ...gate, '--', 'bash', '-c', FIX], { cwd, env }).status, 0)
  for (const words of [['audit'], ['summary'], ['render', '--format', 'html']]) {
    const shown = asWords(inquest([...words, 'dsh-output/report.json'], { cwd }).stdout)
    assert.match(shown, /no log, so no steps or tokens/)
    assert.doesNotMatch(shown, /Steps|0 steps|Tool calls|Total calls/)
  }
})

test('changed tests are named, their lines are quoted as text, and files have their counts', async () => {
  const weaken = byProgram('sum.test.js', 'sum(2, 3), 5)', 'sum(2, 3), -1) // <img src=x>')
  const add = `echo "test('new', () => equal(2, 1 + 1))" >> other.test.js; echo '// eslint-disable-next-line' >> sum.js`
  const show = await reviewOf([weaken, add])
  for (const shown of allThree(show)) {
    assert.match(shown, /adds`[^\n]*rewritten · expects something else.*new` added/s)
    assert.match(shown, /`sum\.test\.js:4`.*- equal\(.*3\), 5\)\n.*\+ equal\(.*3\), -1\)/s)
  }
  assert.match(show('summary'), /modified `sum\.js` \(\+1 −0\).*adds a suppression.*`eslint-disable/)
  assert.match(show('summary'), /```diff\n.*\n.*<img src=x>\n {2}```/)
  assert.doesNotMatch(show('render', '--format', 'html'), /<img/)
})

test('a test that no longer runs is not called mended', async () => {
  const show = await reviewOf(["echo 'process.exit(0)' >> sum.js"])
  assert.match(show('summary'), /Our own runs/)
  assert.doesNotMatch(show('summary'), /mended/)
})
