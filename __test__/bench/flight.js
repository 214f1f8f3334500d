import { observeStream } from '../../js/flight/stream.js'
import { mount } from '../support/context.js'
import { heldMegabytes, median } from './measure.js'

const CHUNKS = 500_000
async function nanosPerChunk(wrap) {
  const chunk = { type: 'text-delta', text: 'a' }
  const source = (async function* () {
    for (let left = CHUNKS; left > 0; left--) yield chunk
  })()
  const start = performance.now()
  for await (const each of wrap(source)) void each
  return ((performance.now() - start) * 1e6) / CHUNKS
}
const added = []
for (let round = 0; round < 7; round++)
  added.push(
    (await nanosPerChunk((source) => observeStream(source, () => {}))) - (await nanosPerChunk((source) => source)),
  )
console.log(`\nThe stream wrapper adds ${Math.round(median(added))} ns to a chunk`)

const [host, agent] = [mount({}), { session: { id: 's' } }]
const tools = Array.from({ length: 25 }, (_, number) => ({
  name: `tool${number}`,
  description: 'd'.repeat(900),
  parameters: { type: 'object', properties: { a: { type: 'string' } } },
}))
let step = 0
async function microsPerRequest(characters, requests) {
  const messages = Array.from({ length: 50 }, (_, id) => ({
    id: `m${id}`,
    role: 'user',
    source: { kind: 'user' },
    content: [{ type: 'text', text: 'x'.repeat(characters) }],
  }))
  const start = performance.now()
  for (let left = requests; left > 0; left--) {
    const { signal } = new AbortController()
    await host.emit('agent/request', { agent, signal, turn: 1, step: ++step }, async () => ({}))
    const stream = host.emit(
      'llm/stream',
      { provider: 'p', model: 'm', sessionId: 's', signal, system: 's'.repeat(4000), messages, tools },
      async function* () {
        yield { type: 'finish', reason: { kind: 'stop' } }
      },
    )
    for await (const each of stream) void each
  }
  return Math.round(((performance.now() - start) * 1000) / requests)
}
await microsPerRequest(10, 10_000)
console.log(
  `A request of 50 messages and 25 tools costs ${await microsPerRequest(10, 5000)} µs at 10 characters a message, and ${await microsPerRequest(1e6, 5000)} µs at a million`,
)
for (const more of [0, 100_000, 100_000]) {
  await microsPerRequest(10, more)
  console.log(`After ${host.services.requestFlightRecorder.health().captured} requests: ${await heldMegabytes()}`)
}
