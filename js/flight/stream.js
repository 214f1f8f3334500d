/** @import { Chunk } from '../host.js' */

/**
 * How a stream ended, in names and numbers only.
 * @typedef {object} Observation
 * @property {string} end
 * @property {string} [name]
 * @property {string} [code]
 * @property {number} [status]
 * @property {number} [firstTokenMs]
 * @property {number} [totalMs]
 * @property {unknown} [usage]
 */

/**
 * @param {{ code?: unknown, status?: unknown } | undefined} failure
 */
const codeOf = (failure) => ({
  code: typeof failure?.code === 'string' ? failure.code : undefined,
  status: typeof failure?.status === 'number' && /^\d{3}$/.test(String(failure.status)) ? failure.status : undefined,
})

/**
 * @param {unknown} error
 * @returns {Observation}
 */
export function thrown(error) {
  try {
    return error instanceof Error
      ? { end: 'throw', name: String(error.name), ...codeOf(/** @type {{}} */ (error)) }
      : { end: 'throw' }
  } catch {
    return { end: 'throw', name: 'Error' }
  }
}

/**
 * Passes a stream on untouched, and calls `settle` once with how it ended.
 * The consumer gets the same result objects, errors and timing of pulls, whatever `settle` or a chunk's getters do.
 * @param {AsyncIterable<Chunk>} stream
 * @param {(observation: Observation) => void} settle
 * @returns {AsyncIterable<Chunk>}
 */
export function observeStream(stream, settle) {
  const startedAt = performance.now()
  /** @type {number | undefined} */
  let firstTokenMs
  /** @type {unknown} */
  let usage
  let settled = false

  /** @param {Observation} observation */
  const end = (observation) => {
    if (settled) return
    settled = true
    try {
      settle({ ...observation, firstTokenMs, usage, totalMs: performance.now() - startedAt })
    } catch {
      // The recorder's failure is not the stream's.
    }
  }
  /** @param {IteratorResult<Chunk>} result */
  const look = (result) => {
    try {
      if (result.done) {
        end({ end: 'stream-ended-without-finish' })
        return result
      }
      const chunk = result.value
      if (chunk.type === 'usage') usage = chunk.usage
      else if (chunk.type === 'finish')
        end({ end: 'finish', name: chunk.reason?.kind, ...codeOf(chunk.reason?.failure) })
      else if (firstTokenMs === undefined && chunk.type.endsWith('-delta')) firstTokenMs = performance.now() - startedAt
    } catch {
      // A chunk of another shape is the consumer's to judge.
    }
    return result
  }
  /**
   * @param {unknown} error
   * @returns {never}
   */
  const fail = (error) => {
    end(thrown(error))
    throw error
  }
  /**
   * @template T
   * @param {() => T} call
   */
  const attempt = (call) => {
    try {
      return call()
    } catch (error) {
      return fail(error)
    }
  }

  return {
    [Symbol.asyncIterator]() {
      const source = attempt(() => stream[Symbol.asyncIterator]())
      /** @type {AsyncIterableIterator<Chunk>} */
      const iterator = {
        next: (value) => Promise.resolve(attempt(() => source.next(value))).then(look, fail),
        async return(value) {
          end({ end: 'consumer-returned' })
          return source.return ? source.return(value) : { done: true, value }
        },
        async throw(error) {
          end({ end: 'consumer-threw' })
          if (!source.throw) throw error
          return source.throw(error)
        },
        [Symbol.asyncIterator]: () => iterator,
      }
      return iterator
    },
  }
}
