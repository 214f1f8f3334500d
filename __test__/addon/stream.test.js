// The wrapper must be invisible: whatever a consumer does, it sees what it would have seen without it.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { observeStream } from '../../js/flight/stream.js'

const hostile = new Proxy({}, { get: (_, key) => (key === 'then' ? undefined : assert.fail('a getter that throws')) })
const CHUNKS = [
  { type: 'text-delta' },
  { type: 'usage', usage: {} },
  { type: 'finish', reason: { kind: 'stop' } },
  { type: 'finish' },
  {},
  null,
  hostile,
]
const THROWN = [
  new TypeError('x'),
  'text',
  undefined,
  Object.defineProperty(new Error(), 'name', { get: () => assert.fail('no name') }),
]
const VALUES = [...CHUNKS, ...THROWN, { returned: true }]
/** Stands for an object by its identity. */
const identity = (value) => VALUES.indexOf(value)

const sources = fc.record({
  chunks: fc.array(fc.nat(CHUNKS.length - 1), { maxLength: 6 }),
  throws: fc.option(fc.nat(THROWN.length - 1)),
  catches: fc.boolean(),
})
const moves = fc.array(
  fc.tuple(fc.constantFrom('next', 'next', 'next', 'next', 'return', 'throw'), fc.nat(VALUES.length - 1)),
  { maxLength: 10 },
)

async function transcript({ chunks, throws, catches }, consumer, wrap) {
  const seen = []
  async function* source() {
    try {
      for (const chunk of chunks) {
        seen.push('pulled')
        seen.push(['received', identity(yield CHUNKS[chunk])])
      }
      if (throws !== null) throw THROWN[throws]
    } catch (error) {
      seen.push(['caught', identity(error)])
      if (!catches) throw error
    } finally {
      seen.push('closed')
    }
    return VALUES.at(-1)
  }
  const iterator = wrap(source())[Symbol.asyncIterator]()
  for (const [method, value] of consumer) {
    seen.push(
      await iterator[method](VALUES[value]).then(
        (result) => [result.done, identity(result.value)],
        (error) => ['threw', identity(error)],
      ),
    )
    // A wrapper that reads ahead would pull here.
    await new Promise(setImmediate)
    seen.push('idle')
  }
  return seen
}

test('chunks, order, back-pressure, cancellation, results and errors are as without it, also when the recorder fails', async () => {
  const property = fc.asyncProperty(sources, moves, fc.boolean(), async (source, consumer, recorderFails) => {
    let settled = 0
    const settle = () => {
      settled++
      if (recorderFails) throw new Error('the recorder failed')
    }
    const expected = await transcript(source, consumer, (stream) => stream)
    assert.deepEqual(await transcript(source, consumer, (stream) => observeStream(stream, settle)), expected)
    assert.ok(expected.includes('closed') ? settled === 1 : settled <= 1)
  })
  await fc.assert(property, { seed: 1, numRuns: 2000 })
})

test('a source with no return or throw can still be left', async () => {
  const ends = []
  const bare = { [Symbol.asyncIterator]: () => ({ next: async () => ({ done: false, value: CHUNKS[0] }) }) }
  const open = () => observeStream(bare, ({ end }) => ends.push(end))[Symbol.asyncIterator]()
  assert.deepEqual(await open().return(7), { done: true, value: 7 })
  await assert.rejects(open().throw(THROWN[0]), (error) => error === THROWN[0])
  assert.deepEqual(ends, ['consumer-returned', 'consumer-threw'])
})
