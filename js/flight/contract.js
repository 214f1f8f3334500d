// The constants that dsh-request-flight-recorder published. They must be there even if the addon cannot load.

export const FLIGHT_RECORDER_PROTOCOL_VERSION = 1
export const FLIGHT_RECORD_SCHEMA_VERSION = 1

export const FLIGHT_LIMITS = Object.freeze({
  nameCharacters: 256,
  tools: 128,
  promptSections: 256,
  promptContexts: 256,
  promptVariables: 256,
  messageCounterKeys: 64,
  toolSchemaNodes: 4096,
})

/** @param {string} value */
export const RequestAttemptId = (value) => value
