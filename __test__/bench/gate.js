// The Stop hook on a long log, the verdict on a run with very many different checks, and the copy.

import { execFileSync, execSync, spawnSync } from 'node:child_process'
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratch } from '../../scripts/lib/dsh.js'
import { BIN } from '../support/cli.js'
import { compare, median, node } from './measure.js'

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

/** A repository with a changed test, beside ten times as many files of packages. Each run of its gate notes the time. */
function project(files, times) {
  const cwd = scratch()
  for (const [parent, count] of [
    ['src', files],
    ['node_modules', files * 10],
  ]) {
    for (let number = 0; number < count; number++) {
      const part = join(cwd, parent, `part${Math.floor(number / 10)}`)
      mkdirSync(part, { recursive: true })
      writeFileSync(join(part, `${number}.js`), `exports.value = ${number}\n`.repeat(100))
    }
  }
  const command = `echo "$EPOCHREALTIME $PWD" >> ${times}`
  writeFileSync(join(cwd, 'inquest.yml'), JSON.stringify({ gate: { commands: [command] } }))
  writeFileSync(join(cwd, '.gitignore'), 'node_modules\n')
  writeFileSync(join(cwd, 'a.test.js'), "test('one', () => assert.equal(1, 1))\n")
  const git = 'git -c user.name=a -c user.email=a@example.test -c gc.auto=0'
  execSync(`${git} init -q && ${git} add -A && ${git} commit -qm start && ${git} gc -q`, { cwd })
  appendFileSync(join(cwd, 'a.test.js'), "test('two', () => assert.equal(2, 2))\n")
  return cwd
}

/** From the last run on the workspace to the first on the copy, so it includes a look at the workspace. */
function copyMillis(cwd, times) {
  rmSync(times, { force: true })
  const words = [BIN, 'verify', '--base', 'HEAD', '--config', 'inquest.yml']
  spawnSync(process.execPath, words, { cwd, env: { ...process.env, LC_ALL: 'C' } })
  const runs = readFileSync(times, 'utf8').split('\n')
  const first = runs.findIndex((run) => run.includes('inquest-copy-'))
  if (first < 1) throw new Error('there was no run on the copy after one on the workspace')
  return (parseFloat(runs[first]) - parseFloat(runs[first - 1])) * 1000
}

function cpMillis(cwd) {
  const [target, start] = [join(folder, 'cp'), performance.now()]
  execFileSync('cp', ['-a', cwd, target])
  const millis = performance.now() - start
  execFileSync('rm', ['-rf', target])
  return millis
}

console.log('\nThe copy, by the number of files beside ten times as many of packages')
const copies = [500, 5000].map((files) => {
  const times = join(folder, 'times')
  const cwd = project(files, times)
  const rounds = Array.from({ length: 3 }, () => [cpMillis(cwd), copyMillis(cwd, times)])
  const [cp, ours] = [0, 1].map((place) => Math.round(median(rounds.map((round) => round[place]))))
  return [files, { 'cp -a, ms': cp, 'ours, ms': ours, 'of cp -a': +(ours / cp).toFixed(2) }]
})
console.table(Object.fromEntries(copies))
