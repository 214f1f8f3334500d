// `dsh-inquest hook` as the Stop hook of the real agents.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { BIN, inquest } from '../support/cli.js'
import { CLAUDE, CODEX, perform } from './drivers.js'

const GATE = 'gate.commands=npm test'
const stopHook = `'${process.execPath}' '${BIN}' hook --set '${GATE}'`
const DONE = { text: 'Done.' }
const fix = (a, comment = '') => a.write('sum.js', `exports.sum = (a, b) => a + b${comment}`)

/** Each has its moves, its verdict, and how often it is sent back. */
const CASES = {
  failing: [(a) => [a.run('npm test'), DONE, fix(a), a.run('npm test'), DONE], 'pass', 1],
  stale: [(a) => [fix(a), a.run('npm test'), fix(a, ' // tidy'), DONE, a.run('npm test'), DONE], 'pass', 1],
  stubborn: [(a) => [1, 2, 3].flatMap(() => [a.run('npm test'), DONE]), 'fail', 2],
  good: [(a) => [fix(a), a.run('npm test'), DONE], 'pass', 0],
}

for (const agent of [CLAUDE, CODEX]) {
  for (const [name, [moves, status, count]] of Object.entries(CASES)) {
    test(`the hook on a ${name} run of ${agent.name}`, async () => {
      let main
      const run = await perform(agent, { stopHook, plays: (a) => ({ main: (main = moves(a).flat()) }) })
      const audit = JSON.parse(inquest(['audit', run.log, '--format', 'json', '--set', GATE]).stdout)
      assert.deepEqual([audit.verdict.status, audit.sent_back, audit.execution.turns], [status, count, 1])
      assert.equal(run.model.requests.filter((request) => request.play === 'main').length, main.length)
    })
  }
}
