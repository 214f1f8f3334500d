// A model on loopback that follows a script, in the wire formats of both hosts.
// A prompt that holds `[play:NAME]` is answered from plays[NAME], one move for each request.

import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as delay } from 'node:timers/promises'

/**
 * @typedef {object} Move
 * @property {string} [text]
 * @property {[tool: string, input: object][]} [calls]
 * @property {boolean} [truncated] Ends with the output limit.
 * @property {number} [status] Fails with this HTTP status, and `text` as its message.
 * @property {boolean} [stalls] Sends its text and never finishes.
 * @property {() => unknown} [before] Awaited before the answer.
 * @property {number} [delayMs]
 * @property {{ input: number, cached: number, output: number }} [usage]
 */

/** @typedef {Required<Pick<Move, 'calls' | 'usage'>> & Move & { id: string }} Answer */

export const DEFAULT_USAGE = { input: 50, cached: 900, output: 7 }

/** @param {string} [text] */
const tokens = (text = '') => text.match(/.{1,5}/gsu) ?? []

/** @param {Answer} answer */
function* chatEvents({ id, text, calls, truncated, stalls, usage }) {
  /** @param {object} delta */
  const choice = (delta) => ({ choices: [{ index: 0, delta }] })
  yield* tokens(text).map((content) => choice({ content }))
  if (stalls) return
  yield* calls.map(([name, input], index) =>
    choice({
      tool_calls: [
        { index, id: `${id}_${index}`, type: 'function', function: { name, arguments: JSON.stringify(input) } },
      ],
    }),
  )
  const reason = calls.length > 0 ? 'tool_calls' : 'stop'
  yield {
    choices: [{ index: 0, delta: {}, finish_reason: truncated ? 'length' : reason }],
    usage: {
      prompt_tokens: usage.input + usage.cached,
      prompt_cache_hit_tokens: usage.cached,
      completion_tokens: usage.output,
    },
  }
  yield '[DONE]'
}

/** @param {Answer} answer */
function* messageEvents({ id, text, calls, truncated, stalls, usage }) {
  yield {
    type: 'message_start',
    message: {
      id,
      role: 'assistant',
      content: [],
      usage: { input_tokens: usage.input, cache_read_input_tokens: usage.cached, output_tokens: 0 },
    },
  }
  const blocks = [
    ...(text
      ? [
          {
            start: { type: 'text', text: '' },
            deltas: tokens(text).map((piece) => ({ type: 'text_delta', text: piece })),
          },
        ]
      : []),
    ...calls.map(([name, input], index) => ({
      start: { type: 'tool_use', id: `${id}_${index}`, name, input: {} },
      deltas: [{ type: 'input_json_delta', partial_json: JSON.stringify(input) }],
    })),
  ]
  for (const [index, { start, deltas }] of blocks.entries()) {
    yield { type: 'content_block_start', index, content_block: start }
    for (const delta of deltas) yield { type: 'content_block_delta', index, delta }
    if (stalls) return
    yield { type: 'content_block_stop', index }
  }
  const reason = calls.length > 0 ? 'tool_use' : 'end_turn'
  yield {
    type: 'message_delta',
    delta: { stop_reason: truncated ? 'max_tokens' : reason },
    usage: { output_tokens: usage.output },
  }
  yield { type: 'message_stop' }
}

/** @param {Record<string, Move[]>} plays */
export async function startModel(plays) {
  /** @type {{ play: string | undefined, body: any }[]} */
  const requests = []
  /** @type {Map<string | undefined, number>} */
  const positions = new Map()
  const server = createServer(async (request, response) => {
    /** @type {any} */
    const body = await json(request).catch(() => undefined)
    if (!body?.messages) return void response.writeHead(404).end()
    const prompts = JSON.stringify(body.messages.filter((/** @type {any} */ message) => message.role === 'user'))
    // The host's request for a title has no tools.
    const play = body.tools?.length > 0 ? [...prompts.matchAll(/\[play:([\w-]+)\]/g)].at(-1)?.[1] : undefined
    const position = positions.get(play) ?? 0
    positions.set(play, position + 1)
    requests.push({ play, body })
    const move = (play && plays[play]?.[position]) || { text: play ? 'Finished.' : 'Scripted session' }
    await move.before?.()
    if (move.delayMs) await delay(move.delayMs)
    if (move.status)
      return void response
        .writeHead(move.status, { 'content-type': 'application/json' })
        .end(JSON.stringify({ error: { message: move.text ?? 'refused' } }))
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    const answer = { calls: [], ...move, usage: move.usage ?? DEFAULT_USAGE, id: `call_${play}_${position}` }
    for (const event of request.url?.includes('/messages') ? messageEvents(answer) : chatEvents(answer)) {
      const name = typeof event === 'object' && 'type' in event ? `event: ${event.type}\n` : ''
      response.write(`${name}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`)
    }
    if (!move.stalls) response.end()
  })
  return { ...(await listenOnLoopback(server)), requests }
}

/** @param {import('node:http').Server} server */
export async function listenOnLoopback(server) {
  await new Promise((listening) => server.listen(0, '127.0.0.1', () => listening(undefined)))
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  return {
    url: `http://127.0.0.1:${port}`,
    close() {
      server.closeAllConnections()
      server.close()
    },
  }
}

/**
 * A call of dsh's `bash` tool.
 * @param {string} command
 * @param {object} [more]
 * @returns {[string, object]}
 */
export const bash = (command, more) => ['bash', { command, description: 'Run a command', ...more }]
