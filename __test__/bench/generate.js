// Writes sessions in format 0, framed as dsh frames them: a small zstd frame for about every dozen tokens.
// A step has about 33 kB of rows in 70 frames, so 3,000 steps decode to about 100 MB.

import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { constants, zstdCompressSync } from 'node:zlib'
import { ensure } from '../../scripts/lib/run.js'

const FRAME = { params: { [constants.ZSTD_c_checksumFlag]: 1 } }
const CHECKS = ['npm test', 'npm run lint 2>&1 | tail -20', 'cd api && pytest -q', 'cargo test']

let state = 1
export const below = (limit) => (state = (state * 48_271) % 0x7fff_ffff) % limit
export const pick = (list) => list[below(list.length)]
const VOCABULARY = Array.from({ length: 400 }, () =>
  Array.from({ length: 2 + below(7) }, () => pick('etaoinshrdlucmfp')).join(''),
)
export const word = () => pick(VOCABULARY)
const line = () =>
  pick([
    `  const ${word()} = ${word()}("${word()}", ${below(999)})`,
    `src/${word()}/${word()}.ts:${below(500)}: ${word()} ${word()}`,
    `\t// ${word()} ${word()} ${word()} 说明`,
  ])
export const [CODE, PROSE] = [
  Array.from({ length: 40_000 }, line).join('\n'),
  Array.from({ length: 200_000 }, word).join(' '),
]

export function excerpt(text, typical) {
  const start = below(text.length - typical * 4)
  return text.slice(start, start + Math.ceil(typical * pick([0.1, 0.2, 0.5, 1, 3.2])))
}

function nextCall() {
  const file_path = `src/${word()}.ts`
  const roll = below(20)
  if (roll < 2) return ['bash', { command: pick(CHECKS) }, excerpt(CODE, 4000) + pick(['', '', '\n[exit code: 1]'])]
  if (roll < 11) return ['bash', { command: `grep -rn ${word()} src | head -50` }, excerpt(CODE, 4500)]
  if (roll < 17) return ['write', { file_path, content: excerpt(CODE, 3000) }, 'Created file']
  return ['read', { file_path }, excerpt(CODE, 9000)]
}

function writeSession(home, number, steps, totals) {
  const id = `session-bench-${number}`
  const path = join(home, 'sessions/--srv-bench--', id, 'session.jsonl.zstd')
  mkdirSync(join(path, '..'), { recursive: true })
  let [seq, time, rows, frames] = [0, 1_800_000_000_000 + number * 600_000, [], []]
  const seal = () => {
    const text = rows
      .splice(0)
      .map((row) => `${JSON.stringify(row)}\n`)
      .join('')
    totals.decodedBytes += Buffer.byteLength(text)
    frames.push(zstdCompressSync(text, FRAME))
  }
  const add = (type, data, more) => rows.push({ type, seq: seq++, time: (time += 3), data, ...more })
  const stream = (at, index, type, text, fields) => {
    const tokens = text.match(/.{1,4}/gs)
    for (let from = 0; from < tokens.length; from += 12) {
      const members = tokens.slice(from, from + 12)
      const dt = members.slice(1).map(() => 4 + below(25))
      rows.push({ type, seq0: seq, time0: time, data: { ...at, index, dt, ...fields(members) } })
      seq += members.length
      time += 200
      seal()
    }
  }
  rows.push({ type: 'session', version: 0, id, createdAt: time, cwd: '/srv/bench', delegationDepth: 0 })
  seal()
  for (let done = 0; done < steps; done++) {
    const at = { turn: Math.floor(done / 30) + 1, step: (done % 30) + 1 }
    if (at.step === 1) add('turn/start', { turn: at.turn })
    add('step/start', at)
    if (at.step === 1)
      add(
        'user/message',
        {
          role: 'user',
          id: `u${seq}`,
          content: [{ type: 'text', text: excerpt(PROSE, 400) }],
          source: { kind: 'user' },
        },
        { surfaceOp: 'append' },
      )
    const [[name, input, output], callId, first] = [nextCall(), `call_${number}_${seq}`, seq]
    const content = [
      { type: 'reasoning', text: excerpt(PROSE, 2200) },
      { type: 'tool-call', id: callId, name, arguments: JSON.stringify(input) },
    ]
    stream(at, 0, 'reasoning-chunks', content[0].text, (texts) => ({ texts }))
    stream(at, 1, 'tool-call-chunks', content[1].arguments, (args) => ({ id: callId, name, args }))
    const usage = {
      inputTokens: 500 + below(3000),
      outputTokens: seq - first,
      cacheReadTokens: 4000 + 2000 * (done % 60),
    }
    for (const chunk of [
      ...content.map((block, index) => ({ type: 'block-end', index, block })),
      { type: 'usage', usage },
      { type: 'finish', reason: { kind: 'tool-calls' } },
    ])
      add('assistant/chunk', { ...at, chunk })
    const message = {
      role: 'assistant',
      id: `a${seq}`,
      content,
      source: { kind: 'model', provider: 'bench', model: 'bench-1' },
    }
    add(
      'assistant/message',
      { ...at, message, usage },
      { sourceEventSeqs: Array.from({ length: seq - first }, (_, offset) => first + offset), surfaceOp: 'append' },
    )
    add('tool/call', { ...at, callId, name, arguments: content[1].arguments })
    seal()
    const result = {
      type: 'tool-result',
      toolCallId: callId,
      content: [{ type: 'text', text: output }],
      isError: false,
    }
    add(
      'tool/result',
      { ...at, message: { role: 'user', id: `r${seq}`, source: { kind: 'tool', callId }, content: [result] } },
      { sourceEventSeqs: [seq - 1], surfaceOp: 'append' },
    )
    add('step/end', at)
    if (at.step === 30 || done === steps - 1) add('turn/end', { turn: at.turn, reason: { kind: 'completed' } })
    seal()
    appendFileSync(path, Buffer.concat(frames.splice(0)))
    totals.steps++
    totals.inputTokens += usage.inputTokens
  }
}

/** A home under `.bench`, made once; by default dsh's. `totals.json` in it has the true sums. */
export function generatedHome(sessions, steps, write = writeSession, prefix = '') {
  const home = join(import.meta.dirname, '../../.bench', `${prefix}${sessions}x${steps}`)
  ensure(home, write.toString(), () => {
    console.error(`generating ${sessions} × ${steps} steps…`)
    const totals = { steps: 0, inputTokens: 0, decodedBytes: 0 }
    state = 7
    for (let number = 0; number < sessions; number++) write(home, number, steps, totals)
    writeFileSync(join(home, 'totals.json'), JSON.stringify(totals))
  })
  return home
}
