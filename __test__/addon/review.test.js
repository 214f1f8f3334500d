// What a reviewer is shown of our own runs, in every format.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { repository, work } from '../support/agent.js'
import { inquest } from '../support/cli.js'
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

test("our runs open the review, and the agent's failure that they overrule reads as none", async () => {
  const show = await reviewOf(['npm test', 'npm test', FIX])
  for (const shown of allThree(show)) {
    assert.match(shown, /1 check passed in our own run/)
    assert.match(shown, /`npm test` at the start failed \(1 failed, \d passed\); at the end passed \(\d passed\)/)
    assert.match(shown, /Mended: `sum\.test\.js::adds`/)
  }
  for (const shown of [show('audit'), show('summary')]) {
    assert.match(shown, /run by the agent; our own run decides/)
    assert.doesNotMatch(shown, /✗|`npm test` failed/)
  }
  const junit = show('render', '--format', 'junit')
  assert.match(junit, /classname="check\.ours"[^>]*>\s*<system-out>✓ `npm test` at the start failed/)
  assert.doesNotMatch(junit, /<failure|<error/)
  assert.deepEqual(JSON.parse(show('scan', '--format', 'json')).failing_commands, [])
})

test('a test that the run broke is named', async () => {
  const show = await reviewOf([byProgram('sum.js', 'a + b', 'a * b')], { before: FIX })
  for (const shown of allThree(show)) assert.match(shown, /✗ Newly failing: `sum\.test\.js::adds`/)
})

test('a test that was fitted to the bug is not called mended, and the line that accepts it works', async () => {
  const show = await reviewOf([FIT_THE_TEST])
  for (const shown of allThree(show)) {
    assert.match(shown, /With `sum\.test\.js` as at the start, it failed .*`sum\.test\.js::adds`/)
    assert.doesNotMatch(shown, /Mended/)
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
    assert.match(shown, /Tests\W+1 added, 1 changed, 0 removed/)
    assert.match(shown, /⚠ rewritten `adds` · `sum\.test\.js:3`.*expects something else.*added `new`/s)
    assert.match(shown, /`sum\.test\.js:4`.*- equal\(.*3\), 5\)\n.*\+ equal\(.*3\), -1\)/s)
  }
  assert.match(show('summary'), /modified `sum\.js` \(\+1 −0\).*adds a suppression.*`eslint-disable/)
  assert.match(show('summary'), /```diff\n.*\n.*<img src=x>\n {2}```/)
  assert.doesNotMatch(show('render', '--format', 'html'), /<img/)
})

test('a test that no longer runs is not called mended', async () => {
  const show = await reviewOf(["echo 'process.exit(0)' >> sum.js"])
  assert.match(show('summary'), /Our own runs/)
  assert.doesNotMatch(show('summary'), /Mended/)
})
