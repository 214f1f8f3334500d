// `ctx.requestFlightRecorder`: frozen views of the recorder, and notice of its changes.

import { FLIGHT_RECORDER_PROTOCOL_VERSION, FLIGHT_RECORD_SCHEMA_VERSION } from './contract.js'

/** @import { FlightRecorder } from '../native/binding.cjs' */
/** @import { FlightRecordQuery, FlightRecorderInfo, FlightRecorderListener, FlightRecorderReader } from '../../index.js' */

/** @param {string} json */
const frozen = (json) => JSON.parse(json, (_key, value) => Object.freeze(value))

/** @type {FlightRecorderInfo} */
const INFO = Object.freeze({
  protocolVersion: FLIGHT_RECORDER_PROTOCOL_VERSION,
  recordSchemaVersion: FLIGHT_RECORD_SCHEMA_VERSION,
  capabilities: Object.freeze(/** @type {const} */ (['diff', 'health', 'query', 'snapshot', 'subscribe'])),
})

/** @param {FlightRecorder} recorder */
export function createFlightService(recorder) {
  /** @type {Set<() => void>} */
  const subscribers = new Set()

  /** @param {FlightRecordQuery} [query] */
  const list = (query = {}) => {
    if (query.limit !== undefined && !(Number.isSafeInteger(query.limit) && query.limit > 0))
      throw new RangeError('limit must be a positive safe integer')
    return frozen(recorder.list(JSON.stringify(query)))
  }
  const health = () => frozen(recorder.health())

  /**
   * A listener is called outside the request's own stack, never while it still runs, and once for any number of changes.
   * @param {FlightRecorderListener} listener
   */
  const subscribe = (listener) => {
    let delivering = false
    const deliver = async () => {
      const revision = recorder.revision()
      try {
        if (subscribers.has(notify)) await listener(Object.freeze({ revision }))
      } catch {
        recorder.failSubscriber()
      }
      delivering = false
      if (subscribers.has(notify) && recorder.revision() !== revision) notify()
    }
    const notify = () => {
      if (!delivering) setImmediate(deliver)
      delivering = true
    }
    subscribers.add(notify)
    return () => void subscribers.delete(notify)
  }

  /** @type {FlightRecorderReader} */
  const service = {
    info: () => INFO,
    snapshot: (query) =>
      Object.freeze({ info: INFO, revision: recorder.revision(), health: health(), records: list(query) }),
    subscribe,
    list,
    get: (id) => frozen(recorder.get(String(id))) ?? undefined,
    latest: (sessionId) => list({ sessionId, limit: 1 })[0],
    diff: (fromId, toId) => frozen(recorder.diff(String(fromId), String(toId))),
    health,
  }
  return {
    service,
    changed: () => subscribers.forEach((notify) => notify()),
    dispose() {
      subscribers.clear()
      recorder.clear()
    },
  }
}
