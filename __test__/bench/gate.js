// The Stop hook on a long log, and the verdict on a run with very many different checks.

import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratch } from '../../scripts/lib/dsh.js'
import { BIN } from '../support/cli.js'
import { compare, node } from './measure.js'

const folder = scratch()

/** A Claude Code log of one turn. `step` gives a call's command, output and whether it failed. */
function claudeLog(name, steps, step) {
  const rows = []
  const add = (type, message, more) => {
    const [uuid, parentUuid] = [`u${rows.length}`, rows.length > 0 ? `u${rows.length - 1}` : null]
    const timestamp = new Date(1.8e12 + rows.length * 1000).toISOString()
    const row = { parentUuid, type, message: { role: type, ...message }, uuid, timestamp, sessionId: name, cwd: '/app' }
    rows.push(JSON.stringify({ ...row, ...more }))
  }
  const answer = (id, block, stop) =>
    add('assistant', { id, model: 'bench-1', content: [block], stop_reason: stop, usage: { output_tokens: 9 } })
  add('user', { content: 'Fix the tests' })
  for (let number = 0; number < steps; number++) {
    const [command, output, failed] = step(number)
    answer(`m${number}`, { type: 'tool_use', id: `t${number}`, name: 'Bash', input: { command } }, 'tool_use')
    const content = failed ? `Exit code 1\n${output}` : output
    const result = { type: 'tool_result', tool_use_id: `t${number}`, content, is_error: failed }
    add('user', { content: [result] }, { toolUseResult: failed ? `Error: ${content}` : { stdout: output, stderr: '' } })
  }
  answer('last', { type: 'text', text: 'Done.' }, 'end_turn')
  writeFileSync(join(folder, `${name}.jsonl`), `${rows.join('\n')}\n`)
  return join(folder, `${name}.jsonl`)
}

const failure = (number) => `FAILED tests/test_${number}.py::test_rate - no\n1 failed, 2 passed in 0.1s`
const SOURCE = 'def total(price, quantity):\n    return price * quantity\n'.repeat(90)
const long = claudeLog('long', 1000, (number) =>
  number % 10 === 9 ? ['pytest -q 2>&1 | tail -20', failure(1), false] : [`cat src/part${number}.py`, SOURCE, false],
)
const stop = join(folder, 'stop.json')
writeFileSync(stop, JSON.stringify({ transcript_path: long }))

console.log(`\nThe hook, on a log of ${Math.round(readFileSync(long).length / 1e6)} MB`)
compare({ 'starting Node': node('-e', ''), hook: ['sh', '-c', 'exec "$@" < "$0"', stop, ...node(BIN, 'hook')] }, 11)

console.log('\nThe audit, by the number of different selections that fail')
const failing = (count) =>
  claudeLog(`failing${count}`, count, (number) => [`pytest tests/test_${number}.py`, failure(number), true])
compare({ 500: node(BIN, 'audit', failing(500)), 5000: node(BIN, 'audit', failing(5000)) }, 5)
