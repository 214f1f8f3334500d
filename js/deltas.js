/** @import { SessionEvent } from './host.js' */

const MOST_DELTAS = 1024

/**
 * A run of streamed tokens, as one row in the packed form of dsh's own logs.
 * Serialising each token by itself would cost a tenth of what the host spends on it.
 */
export class Deltas {
  /** @type {{ type: 'text-chunks', seq0: number, time0: number, data: { dt: number[], texts: string[] } } | undefined} */
  #row
  #lastTime = 0

  /**
   * @param {SessionEvent} event
   * @returns {boolean} Whether the event is a token that continues the run, or begins one.
   */
  add({ type, seq, time, data }) {
    const chunk = type === 'assistant/chunk' ? data?.chunk : undefined
    const text = chunk?.text ?? chunk?.argumentsDelta
    if (!text || !chunk?.type?.endsWith('-delta')) return false
    if (this.#row) {
      const { dt, texts } = this.#row.data
      if (seq !== this.#row.seq0 + texts.length || texts.length === MOST_DELTAS) return false
      dt.push(time - this.#lastTime)
      texts.push(text)
    } else {
      this.#row = { type: 'text-chunks', seq0: seq, time0: time, data: { dt: [], texts: [text] } }
    }
    this.#lastTime = time
    return true
  }

  /** Ends the run, and returns its row if it has one. */
  take() {
    const row = this.#row
    this.#row = undefined
    return row
  }
}
