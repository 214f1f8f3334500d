// The scripted model of `model.js`, in the wire format that Codex speaks: OpenAI's Responses.

import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { DEFAULT_USAGE, listenOnLoopback } from './model.js'

/** @import { Move } from './model.js' */

/**
 * An input that is text makes a freeform call, as `apply_patch` and code mode's `exec` are.
 * @typedef {[tool: string, input: object | string, namespace?: string]} Call
 * @typedef {Omit<Move, 'calls'> & { calls?: Call[] }} Reply
 */

/**
 * @param {string} id
 * @param {Reply} reply
 */
function* events(id, { text, calls = [], stalls, usage = DEFAULT_USAGE }) {
  /** @param {object} item */
  const done = (item) => ({ type: 'response.output_item.done', item })
  yield { type: 'response.created', response: { id } }
  if (text)
    yield done({ type: 'message', role: 'assistant', id: `msg_${id}`, content: [{ type: 'output_text', text }] })
  if (stalls) return
  for (const [index, [name, input, namespace]] of calls.entries()) {
    const call = { call_id: `call_${id}_${index}`, name, namespace }
    yield done(
      typeof input === 'string'
        ? { type: 'custom_tool_call', ...call, input }
        : { type: 'function_call', ...call, arguments: JSON.stringify(input) },
    )
  }
  const sent = usage.input + usage.cached
  const billed = {
    input_tokens: sent,
    input_tokens_details: { cached_tokens: usage.cached },
    output_tokens: usage.output,
    total_tokens: sent + usage.output,
  }
  yield { type: 'response.completed', response: { id, usage: billed } }
}

/** @param {Record<string, Reply[]>} plays */
export async function startResponsesModel(plays) {
  /** @type {{ play: string | undefined, body: any }[]} */
  const requests = []
  const server = createServer(async (request, response) => {
    /** @type {any} */
    const body = await json(request).catch(() => undefined)
    if (!body?.input) return void response.writeHead(404).end()
    /** @type {any[]} */
    const items = body.input
    // A subagent's task comes as a message from its parent.
    const prompts = JSON.stringify(items.filter((item) => item.role === 'user' || item.type === 'agent_message'))
    const hasTools = [body, ...items].some((holder) => holder.tools?.length > 0)
    const play = hasTools ? [...prompts.matchAll(/\[play:([\w-]+)\]/g)].at(-1)?.[1] : undefined
    const position = requests.filter((earlier) => earlier.play === play).length
    requests.push({ play, body })
    const reply = (play && plays[play]?.[position]) || { text: play ? 'Finished.' : 'A summary. [play:main]' }
    await reply.before?.()
    if (reply.status)
      return void response
        .writeHead(reply.status, { 'content-type': 'application/json' })
        .end(JSON.stringify({ error: { message: reply.text ?? 'refused' } }))
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const event of events(`${play}_${position}`, reply))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    if (!reply.stalls) response.end()
  })
  return { ...(await listenOnLoopback(server)), requests }
}
