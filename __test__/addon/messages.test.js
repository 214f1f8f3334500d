import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { MessageCounter } from '../../js/flight/messages.js'

const message = (id, role = 'user', text = 'text') =>
  Object.freeze({ id, role, source: { kind: role }, content: [{ type: 'text', text }] })

test('only a change to what was sent before is a rewrite', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((id) => message(id))
  const rewrites = (...requests) => {
    const counter = new MessageCounter()
    return requests.map((messages) => counter.measure(messages).rewrites).at(-1)
  }
  assert.equal(rewrites([a], [a], [a, b, c]), 0)
  assert.equal(rewrites([a, b], structuredClone([a, b, c])), 0)
  assert.equal(rewrites([message('s', 'system'), a], [message('t', 'system', 'another prompt'), a, b]), 0)
  assert.equal(rewrites([a, b], [message('summary'), c]), 1)
  assert.equal(rewrites([a, b], [a]), 1)
  assert.equal(rewrites([a, b], [a, message('b', 'user', 'cut'), c], [c]), 2)
})

test('the counts of a request do not depend on the requests before it', () => {
  const pool = ['system', 'user', 'assistant', 'user'].map((role, id) => message(`m${id}`, role))
  const anyMessage = fc.constantFrom(...pool, structuredClone(pool[1]))
  const check = (requests) => {
    const counter = new MessageCounter()
    for (const messages of requests) {
      const [carried, fresh] = [counter, new MessageCounter()].map((each) => each.measure(messages))
      assert.deepEqual({ ...carried, rewrites: 0 }, fresh)
    }
  }
  fc.assert(fc.property(fc.array(fc.array(anyMessage, { maxLength: 4 })), check), { seed: 1, numRuns: 300 })
})
