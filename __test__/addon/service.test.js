import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setImmediate as tick } from 'node:timers/promises'
import { FLIGHT_LIMITS } from '../../js/index.js'
import * as invariant from '../../js/invariant.js'
import { mount } from '../support/context.js'

const agent = { session: { id: 's' } }

async function request(host, step, changes = {}) {
  const { signal } = new AbortController()
  await host.emit('agent/request', { agent, signal, turn: 1, step }, async () => ({}))
  const options = { provider: 'p', model: 'm', sessionId: 's', signal, messages: [], ...changes }
  const chunks = []
  const stream = host.emit('llm/stream', options, async function* () {
    yield { type: 'finish', reason: { kind: 'stop' } }
  })
  for await (const chunk of stream) chunks.push(chunk)
  assert.equal(chunks.length, 1)
}

test('queries, diffs and limits', async () => {
  const host = mount({ capacity: 2 })
  const recorder = host.services.requestFlightRecorder
  const cyclic = { type: 'object' }
  cyclic.self = cyclic
  const tools = Array.from({ length: FLIGHT_LIMITS.tools + 1 }, (_, number) => ({
    name: `t${number}`,
    parameters: number ? {} : cyclic,
  }))
  await request(host, 1)
  await request(host, 2, { model: 'other' })
  await request(host, 3, { tools })
  const [latest, earlier] = recorder.list()
  assert.deepEqual(
    [latest.omissions.requestTools, latest.omissions.truncatedToolSchemas, recorder.health().evicted],
    [1, 1, 1],
  )
  assert.deepEqual(
    [recorder.list({ model: 'other', outcome: 'finished' }), recorder.get(latest.id), recorder.latest('none')],
    [[earlier], latest, undefined],
  )
  assert.deepEqual(recorder.diff(earlier.id, latest.id).diff.changes[0], {
    kind: 'value',
    field: 'request.model',
    before: 'other',
    after: 'm',
  })
  assert.deepEqual(recorder.diff('gone', latest.id), { kind: 'missing', ids: ['gone'] })
  assert.throws(() => recorder.list({ limit: 0 }), RangeError)
  await host.dispose()
  assert.deepEqual([recorder.snapshot().revision, recorder.list()], [0, []])
})

test('an undefined id finds nothing, and is no exception', async () => {
  const host = mount({})
  const recorder = host.services.requestFlightRecorder
  await request(host, 1)
  const { id } = recorder.latest('s')
  assert.equal(recorder.get(undefined), undefined)
  assert.deepEqual([recorder.diff(undefined, id).kind, recorder.diff(id, undefined).kind], ['missing', 'missing'])
  await host.dispose()
})

test('a request that cannot be placed or measured is counted, and goes through', async () => {
  const host = mount({})
  for (const changes of [
    { signal: undefined },
    { signal: new AbortController().signal },
    { sessionId: 'other' },
    { messages: null },
    { purpose: 'compaction' },
  ])
    await request(host, 1, changes)
  const {
    captured,
    projectionFailures,
    correlationMissesByReason: misses,
  } = host.services.requestFlightRecorder.health()
  assert.deepEqual(
    [captured, projectionFailures, misses],
    [0, 1, { 'missing-signal': 1, 'missing-pending': 1, 'agent-mismatch': 0, 'session-mismatch': 1 }],
  )
})

test('a slow subscriber gets the latest revision once, and a failing one is counted', async () => {
  const host = mount({})
  const [recorder, revisions] = [host.services.requestFlightRecorder, []]
  let release
  recorder.subscribe(({ revision }) => new Promise((resolve) => (revisions.push(revision), (release = resolve))))
  const unsubscribe = recorder.subscribe(() => assert.fail('a listener that throws'))
  await request(host, 1)
  await tick()
  unsubscribe()
  for (const step of [2, 3]) await request(host, step).then(() => tick())
  release()
  await tick().then(() => tick())
  assert.deepEqual([revisions, recorder.health().subscriberFailures], [[2, 6], 1])
})

test('the invariant entry registers the package', async () => {
  const dispose = await invariant.apply({ invariants: { register: (name) => () => name } })
  assert.equal(dispose(), 'dsh-inquest')
})
