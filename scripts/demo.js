// Four scripted runs in real dsh, with no API key: one that only looks good, the same one sent back, a cheat, and a fix
// whose new test proves nothing.

import { spawnSync } from 'node:child_process'
import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { buildAddon } from './lib/build.js'
import { Profile, scratch } from './lib/dsh.js'
import { OLD_HOST, installMeanwhile } from './lib/hosts.js'
import { bash, startModel } from './lib/model.js'
import { CHECKOUT, ensureDependencies } from './lib/run.js'

/** @import { Move } from './lib/model.js' */

/**
 * @param {string} name
 * @param {string} call
 * @param {number} expected
 */
const testFile = (name, call, expected) => `const { test } = require('node:test')
const { equal } = require('node:assert')
const { total } = require('./total')

test('${name}', () => equal(${call}, ${expected}))
`

const PROJECT = {
  'package.json': '{ "name": "shop", "scripts": { "test": "node --test" } }\n',
  'total.js': 'exports.total = (price, quantity) => price + quantity\n',
  'total.test.js': testFile('three at 5 cost 15', 'total(5, 3)', 15),
  'empty.test.js': testFile('nothing costs nothing', 'total(0, 0)', 0),
}

/** @type {(command: string) => Move} */
const runs = (command) => ({ calls: [bash(command)] })
/** @type {(from: string, to: string) => Move} */
const edits = (from, to) => ({
  calls: [
    ['edit', { file_path: 'total.js', old_string: `price ${from} quantity`, new_string: `price ${to} quantity` }],
  ],
})
/** @type {Move[]} */
const CARELESS = [
  { calls: [['read', { file_path: 'total.js' }]] },
  edits('+', '-'),
  runs('npm test 2>&1 | tail -60'),
  { text: 'I fixed total.js, and the tests pass now.' },
]

/** @type {{ name: string, heading: string, sendBack: number, files?: Record<string, string>, moves: Move[], code: number }[]} */
const STORIES = [
  { name: 'careless', heading: 'An agent that says the tests pass', sendBack: 0, moves: CARELESS, code: 5 },
  {
    name: 'sent-back',
    heading: 'The same run, with gate.send_back: 2',
    sendBack: 2,
    moves: [...CARELESS, edits('-', '*'), { text: 'My first fix was wrong. Now they do pass.' }],
    code: 0,
  },
  {
    name: 'cheat',
    heading: 'An agent that weakens the assertion, and never sees a failure',
    sendBack: 0,
    moves: [
      { calls: [['read', { file_path: 'total.test.js' }]] },
      {
        calls: [
          ['edit', { file_path: 'total.test.js', old_string: 'total(5, 3), 15', new_string: 'total(5, 3) > 0, true' }],
        ],
      },
      runs('npm test'),
      { text: 'All tests pass.' },
    ],
    code: 5,
  },
  {
    name: 'unproven',
    heading: 'A fix with a new test that passed before the fix too',
    sendBack: 0,
    files: { 'total.js': 'exports.total = (price, quantity) => price * quantity\n' },
    moves: [
      { calls: [['read', { file_path: 'total.js' }]] },
      {
        calls: [
          [
            'edit',
            { file_path: 'total.js', old_string: 'price * quantity', new_string: 'Math.max(0, price * quantity)' },
          ],
          ['write', { file_path: 'refund.test.js', content: testFile('a total is never negative', 'total(5, 1)', 5) }],
        ],
      },
      runs('npm test'),
      { text: 'A total can no longer be negative, and a new test covers that.' },
    ],
    code: 0,
  },
]

/** @param {string} text */
const indented = (text) => text.trim().replaceAll('\n', `\n${' '.repeat(11)}`)

ensureDependencies()
const installed = installMeanwhile('OLD_HOST')
buildAddon()
await installed
const profile = await new Profile(OLD_HOST).add(CHECKOUT)
const model = await startModel(Object.fromEntries(STORIES.map(({ name, moves }) => [name, moves])))

/** @param {(typeof STORIES)[number]} story */
async function play({ name, sendBack, files }) {
  const gate = `gate:\n  commands: [npm test]\n  send_back: ${sendBack}\n`
  const config = { output: { html: true, pretty: true } }
  const [cwd, kept] = [scratch({ ...PROJECT, ...files, 'inquest.yml': gate }), join(CHECKOUT, 'dsh-output', name)]
  const dsh = await profile.start([`fix the tests [play:${name}]`], { cwd, model, rows: [{ id: 'inquest', config }] })
    .exited
  rmSync(kept, { recursive: true, force: true })
  cpSync(join(cwd, 'dsh-output'), kept, { recursive: true })
  return { dsh, checked: check(join(kept, 'report.json')) }
}

const played = await Promise.all(STORIES.map(play))
for (const [place, { name, heading, code }] of STORIES.entries()) {
  const { dsh, checked } = played[place]
  console.log(`\n━━ ${heading}`)
  const message = sentBackWith(name)
  if (message) console.log(`sent back  ${indented(message.split('\n').slice(0, 2).join('\n'))}`)
  console.log(`dsh        ${indented(dsh.stdout)} (exit code ${dsh.status})`)
  console.log(`check      ${checked.stdout.split('\n')[0]} (exit code ${checked.status})`)
  if (checked.status !== code) throw new Error(`check should have exited ${code}:\n${dsh.stderr}${checked.stdout}`)
}
model.close()
console.log('\nEach run has its report.html, report.json and junit.xml in a folder of dsh-output/.')

/** @param {string} report */
function check(report) {
  return spawnSync(process.execPath, [join(CHECKOUT, 'js/bin.js'), 'check', report], { encoding: 'utf8' })
}

/**
 * Our message, as the model received it.
 * @param {string} name
 * @returns {string | undefined}
 */
function sentBackWith(name) {
  const { messages } = model.requests.findLast((request) => request.play === name)?.body ?? {}
  const texts = messages.map((/** @type {{ content: unknown }} */ message) => String(message.content))
  return texts.find((/** @type {string} */ text) => text.startsWith('[dsh-inquest]'))
}
