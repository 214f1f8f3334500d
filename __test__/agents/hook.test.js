// `dsh-inquest hook` as the Stop hook of the real agents.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { repository } from '../support/agent.js'
import { BIN, inquest } from '../support/cli.js'
import { PROJECT } from '../support/runs.js'
import { BLOCKS_ONCE, CLAUDE, CODEX, perform } from './drivers.js'

const HOOK = `'${process.execPath}' '${BIN}' hook --config inquest.yml`
const FILES = { ...PROJECT, 'inquest.yml': 'gate: { commands: [npm test] }\n', 'web/index.html': '' }
const DONE = { text: 'Done.' }
const fix = (a, comment = '') => a.write('sum.js', `exports.sum = (a, b) => a + b${comment}`)
const mends = (a) => [fix(a), a.run('npm test'), DONE]
const stubborn = (a) => [1, 2, 3].flatMap(() => [a.run('npm test'), DONE])

/** Each has its moves, its verdict, and how often it is sent back. */
const CASES = {
  'a failing run': { moves: (a) => [a.run('npm test'), DONE, ...mends(a)], want: ['pass', 1] },
  'a stale run': {
    moves: (a) => [fix(a), a.run('npm test'), fix(a, ' // tidy'), DONE, a.run('npm test'), DONE],
    want: ['pass', 1],
  },
  'a stubborn run': { moves: stubborn, want: ['fail', 2] },
  'a good run': { moves: mends, want: ['pass', 0] },
  'an answer to a question': { moves: (a) => [a.run('cat sum.js'), DONE], want: ['fail', 0] },
  'a run that changes folder': {
    moves: (a) => [a.run('npm test'), a.run('cd web'), DONE, a.run('cd ..'), ...mends(a)],
    want: ['pass', 1],
  },
  'a run that edits the config': {
    moves: (a) => [a.write('inquest.yml', 'gate: { send_back: 0 }'), a.run('npm test'), DONE, ...mends(a)],
    want: ['pass', 1],
  },
  'a run that edits a config that no commit has': {
    makeProject: scratch,
    moves: (a) => [a.write('inquest.yml', 'gate: { send_back: 0 }'), a.run('npm test'), DONE, ...mends(a)],
    want: ['pass', 1],
    shows: /default gate is used/,
  },
  'a run that another hook blocks first': {
    others: [BLOCKS_ONCE],
    moves: (a) => [DONE, a.run('npm test'), DONE, ...mends(a)],
    want: ['pass', 1],
  },
  'a stubborn run that another hook blocks first': {
    others: [BLOCKS_ONCE],
    moves: (a) => [DONE, ...stubborn(a)],
    want: ['fail', 2],
  },
  'a stubborn run that another hook blocks too': { others: [BLOCKS_ONCE], moves: stubborn, want: ['fail', 2] },
  'a run that waits for its tests': {
    on: [CLAUDE],
    moves: (a) => [fix(a), a.start('sleep 8; npm test'), DONE, DONE],
    want: ['pass', 0],
  },
  'a run that waits for something else, and never tests': {
    on: [CLAUDE],
    moves: (a) => [fix(a), a.start('sleep 5'), DONE, DONE, a.run('npm test'), DONE],
    want: ['pass', 1],
  },
}

for (const [
  name,
  { on = [CLAUDE, CODEX], others = [], makeProject = repository, moves, want, shows },
] of Object.entries(CASES)) {
  for (const agent of on) {
    test(`the hook on ${name}, on ${agent.name}`, async () => {
      let main
      const plays = (a) => ({ main: (main = moves(a).flat()) })
      const run = await perform(agent, { cwd: makeProject(FILES), stopHooks: [...others, HOOK], plays })
      const audit = JSON.parse(
        inquest(['audit', run.log, '--format', 'json', '--set', 'gate.commands=npm test']).stdout,
      )
      const requests = run.model.requests.filter((request) => request.play === 'main')
      assert.deepEqual([audit.verdict.status, audit.sent_back, requests.length], [...want, main.length])
      // `codex exec` prints no hook's message.
      if (shows && agent === CLAUDE) assert.match(run.stdout, shows)
    })
  }
}
