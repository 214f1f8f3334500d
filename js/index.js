// Named exports only: with a default export, dsh's loader would lose these.

import { loadAddon } from './addon.js'

export { apply } from './plugin.js'
export {
  FLIGHT_LIMITS,
  FLIGHT_RECORDER_PROTOCOL_VERSION,
  FLIGHT_RECORD_SCHEMA_VERSION,
  RequestAttemptId,
} from './flight/contract.js'

export const name = 'inquest'
export const inject = ['sessions']

/** @type {typeof import('../index.js').readReport} */
export async function readReport(input, { home, ...options } = {}) {
  return JSON.parse(await loadAddon().readReport(input, JSON.stringify(options), home))
}
