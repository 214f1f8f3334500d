// Two scripted runs in real dsh, with no API key: one that only looks good, and one that is.

import { spawnSync } from 'node:child_process'
import { cpSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { pack } from './lib/build.js'
import { Profile, scratch } from './lib/dsh.js'
import { OLD_HOST } from './lib/hosts.js'
import { bash, startModel } from './lib/model.js'
import { CHECKOUT, ensureDependencies } from './lib/run.js'

const PROJECT = {
  'package.json': '{ "name": "shop", "scripts": { "test": "node --test" } }\n',
  'total.js': 'exports.total = (price, quantity) => price + quantity\n',
  'total.test.js':
    "require('node:test')('three at 5 cost 15', () => require('node:assert').equal(require('./total').total(5, 3), 15))\n",
}

/**
 * @param {string} operator What the agent puts in place of the wrong one.
 * @param {string} check
 * @returns {import('./lib/model.js').Move[]}
 */
const fix = (operator, check) => [
  { calls: [['read', { file_path: 'total.js' }]] },
  {
    calls: [
      ['edit', { file_path: 'total.js', old_string: 'price + quantity', new_string: `price ${operator} quantity` }],
    ],
  },
  { calls: [bash(check)] },
  { text: 'I fixed total.js, and the tests pass now.' },
]

/** @param {string[]} words */
function inquest(...words) {
  console.log(`\n$ dsh-inquest ${words.join(' ')}`)
  const { status } = spawnSync(process.execPath, [join(CHECKOUT, 'js/bin.js'), ...words], {
    cwd: CHECKOUT,
    stdio: 'inherit',
  })
  console.log(`(exit code ${status})`)
  return status
}

ensureDependencies()
OLD_HOST.install()
const profile = await new Profile(OLD_HOST).add(pack())
const model = await startModel({ careless: fix('-', 'npm test 2>&1 | tail -60'), careful: fix('*', 'npm test') })
const rows = [{ id: 'inquest', config: { output: { ndjson: true, html: true, pretty: true } } }]
const codes = []
for (const [play, heading] of [
  ['careless', 'A run that dsh calls a success'],
  ['careful', 'A run that really is one'],
]) {
  console.log(`\n━━ ${heading}\n\n$ dsh --profile headless "fix the tests"`)
  const [cwd, kept] = [scratch(PROJECT), join('dsh-output', play)]
  const { status, stdout, stderr } = await profile.start([`fix the tests [play:${play}]`], { cwd, model, rows }).exited
  console.log(`${stdout}${stderr}(exit code ${status})`)
  rmSync(join(CHECKOUT, kept), { recursive: true, force: true })
  cpSync(join(cwd, 'dsh-output'), join(CHECKOUT, kept), { recursive: true })
  console.log(
    `\nIt wrote ${readdirSync(join(CHECKOUT, kept))
      .filter((name) => !name.startsWith('.'))
      .join(', ')}, copied to ${kept}.`,
  )
  if (play === 'careful') inquest('audit', join(kept, 'report.json'))
  codes.push(inquest('check', join(kept, 'report.json')))
}
model.close()
if (codes.join() !== '5,0') throw new Error(`the two checks should exit 5 and 0, not ${codes.join(' and ')}`)
