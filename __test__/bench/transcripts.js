// Writes Claude Code transcripts with the mix of real ones. By bytes: results 54%, two thirds of that the details which
// the model never sees; subagents' relayed rows 22%; responses 16%; other progress 5%; the rest bookkeeping.

import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { CODE, PROSE, below, excerpt, pick, word } from './generate.js'

const passedFiles = () => Array.from({ length: 30 }, () => ` ✓ src/${word()}.test.ts (${1 + below(9)} tests) 4ms\n`)
const tested = () => `${passedFiles().join('')}\n Test Files  30 passed (30)\n      Tests  140 passed (140)\n`
const COMMANDS = [
  () => [`cd web && npx vitest run src/${word()} 2>&1 | tail -40`, tested()],
  () => ['npm run lint 2>&1 | tail -20 && npm test', tested()],
  () => [`git add -A && git commit -m "$(cat <<'EOF'\n${excerpt(PROSE, 300)}\nEOF\n)"`, excerpt(PROSE, 200)],
  () => [`node scripts/${word()}.js --${word()} > /tmp/${word()}; cat /tmp/${word()}`, excerpt(CODE, 1500)],
  () => [`grep -rn "${word()}" src | head -50`, excerpt(CODE, 1500)],
  () => [`git diff --stat && ls src/${word()}`, excerpt(CODE, 1500)],
]

/** The tool, its input, the text that the model sees, and the details. */
function nextCall() {
  const [roll, file_path] = [below(20), `/srv/bench/src/${word()}.ts`]
  if (roll < 7) {
    const [command, stdout] = pick(COMMANDS)()
    return ['Bash', { command, description: excerpt(PROSE, 40) }, stdout, { stdout, stderr: '', interrupted: false }]
  }
  if (roll < 12) {
    const content = excerpt(CODE, 6500)
    return ['Read', { file_path }, content, { type: 'text', file: { filePath: file_path, content } }]
  }
  if (roll < 17) {
    const [old_string, new_string] = [excerpt(CODE, 400), excerpt(CODE, 600)]
    const details = { filePath: file_path, oldString: old_string, newString: new_string }
    const patch = { originalFile: excerpt(CODE, 11_000), structuredPatch: [{ lines: new_string.split('\n') }] }
    return ['Edit', { file_path, old_string, new_string }, 'The file has been updated.', { ...details, ...patch }]
  }
  const content = excerpt(CODE, 1200)
  return ['Grep', { pattern: word(), path: 'src' }, content, { mode: 'content', content }]
}

export function writeTranscript(home, number, steps, totals) {
  const uuid = (count) => `${String(number).padStart(8, '0')}-0000-4000-8000-${String(count).padStart(12, '0')}`
  const [sessionId, rows] = [uuid(0), []]
  const stamp = () => ({
    uuid: uuid(rows.length + 1),
    timestamp: new Date(1.8e12 + number * 6e6 + rows.length * 1000).toISOString(),
  })
  const common = { isSidechain: false, userType: 'external', cwd: '/srv/bench', sessionId, version: '2.1.70' }
  const add = (row) => rows.push({ parentUuid: uuid(rows.length), ...common, gitBranch: 'main', ...row, ...stamp() })
  const respond = (write, id, blocks, stop_reason) => {
    const usage = { input_tokens: 5, cache_creation_input_tokens: 900, cache_read_input_tokens: 9e4, output_tokens: 50 }
    const more = { cache_creation: { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 900 } }
    const message = { model: 'claude-sonnet-4-20250514', id: `msg_${id}`, type: 'message', role: 'assistant' }
    for (const block of blocks) {
      const part = { ...message, content: [block], stop_reason, usage: { ...usage, ...more } }
      write({ message: part, requestId: `req_${id}`, type: 'assistant' })
    }
    totals.steps++
    totals.inputTokens += usage.input_tokens
  }
  const exchange = (write, words, [name, input, content, toolUseResult], meanwhile) => {
    const id = `toolu_${number}_${rows.length}`
    respond(write, id, [...words, { type: 'tool_use', id, name, input }], 'tool_use')
    meanwhile?.(id)
    const message = { role: 'user', content: [{ tool_use_id: id, type: 'tool_result', content }] }
    write({ type: 'user', message, toolUseResult })
  }
  const delegate = () => {
    const [agentId, prompt] = [`a${number}x${rows.length}`, excerpt(PROSE, 1400)]
    const work = (parentToolUseID) => {
      const relay = (row) => {
        const data = { message: { ...row, ...stamp() }, type: 'agent_progress', prompt, agentId }
        add({ type: 'progress', data, parentToolUseID })
      }
      for (let left = 20; left > 0; left--) exchange(relay, [], nextCall().slice(0, 3))
    }
    exchange(add, [], ['Agent', { prompt }, excerpt(PROSE, 2000), { status: 'completed', agentId }], work)
  }
  const hook = (toolUseID) => {
    const data = { type: 'hook_progress', hookEvent: 'PostToolUse', hookName: 'PostToolUse', command: 'callback' }
    add({ type: 'progress', data, toolUseID })
    if (below(2)) add({ type: 'progress', data: { type: 'bash_progress', fullOutput: excerpt(CODE, 700) }, toolUseID })
  }
  add({ type: 'user', message: { role: 'user', content: excerpt(PROSE, 800) } })
  for (let step = 0; step < steps; step++) {
    const thinking = { type: 'thinking', thinking: excerpt(PROSE, 900), signature: 'E'.repeat(1200) }
    const text = { type: 'text', text: excerpt(PROSE, 300) }
    exchange(add, pick([[], [text], [text], [thinking, text]]), nextCall(), hook)
    if (step % 40 === 20) delegate()
    if (step % 4 === 0) add({ type: 'attachment', attachment: { type: 'reminder', content: excerpt(PROSE, 2000) } })
  }
  respond(add, `end_${number}`, [{ type: 'text', text: excerpt(PROSE, 600) }], 'end_turn')
  const lines = rows.map((row) => `${JSON.stringify(row)}\n`).join('')
  totals.decodedBytes += Buffer.byteLength(lines)
  mkdirSync(join(home, 'projects/bench'), { recursive: true })
  writeFileSync(join(home, 'projects/bench', `${sessionId}.jsonl`), lines)
}
