// Turns the host's objects into names, counts and fingerprints, so that no content crosses into the recorder.

import { FLIGHT_LIMITS } from './contract.js'
import { MessageCounter } from './messages.js'

/** @import { ModelRequest, PromptAssembly } from '../host.js' */

/** @typedef {(text: string) => number} Fingerprint */

/**
 * @param {PromptAssembly} assembly
 * @param {Fingerprint} fingerprint
 */
export const measureAssembly = ({ sections, contexts, tools, variables }, fingerprint) => ({
  sections: sections.map(({ name, text }) => ({ name, characters: text.length, hash: fingerprint(text) })),
  contexts: contexts.map(({ name, text }) => ({ name, characters: text.length })),
  tools: tools.map(({ name }) => name),
  variables: Object.keys(variables),
})

/** @param {unknown} schema */
function countNodes(schema) {
  const unread = [schema]
  const seen = new Set()
  let parameterNodes = 0
  let truncated = false
  while (unread.length > 0 && parameterNodes < FLIGHT_LIMITS.toolSchemaNodes) {
    const node = unread.pop()
    const isBranch = typeof node === 'object' && node !== null
    if (isBranch && seen.has(node)) {
      truncated = true
      continue
    }
    parameterNodes++
    if (isBranch) {
      seen.add(node)
      for (const child of Object.values(node)) unread.push(child)
    }
  }
  return { parameterNodes, truncated: truncated || unread.length > 0 }
}

/**
 * Whether two values would give the same JSON, at a third of the cost of making it. Only frozen ones can be known to.
 * @param {any} earlier Has no cycle.
 * @param {any} value
 * @returns {boolean}
 */
function isUnchanged(earlier, value) {
  if (typeof earlier !== 'object' || !earlier || typeof value !== 'object' || !value) return earlier === value
  if (!Object.isFrozen(earlier)) return false
  // Listing an array's keys is slow.
  if (Array.isArray(value))
    return earlier.length === value.length && value.every((item, at) => isUnchanged(earlier[at], item))
  const earlierKeys = Object.keys(earlier)
  let at = 0
  for (const key in value) if (key !== earlierKeys[at++] || !isUnchanged(earlier[key], value[key])) return false
  return at === earlierKeys.length
}

/** Measures one agent's requests, each with what it learned from the one before. */
export class RequestMeter {
  #messages = new MessageCounter()
  /** @type {{ hash?: number, measured: object[] }} */
  #tools = { measured: [] }
  /** @type {WeakRef<object> | undefined} Weak, so that no description is kept on our account. */
  #sentTools
  #fingerprint

  /** @param {Fingerprint} fingerprint */
  constructor(fingerprint) {
    this.#fingerprint = fingerprint
  }

  /** @param {ModelRequest} request */
  measure(request) {
    const { provider, model, reasoningEffort, temperature, maxTokens, stop, messages, tools = [] } = request
    const { systemPlaces, ...counts } = this.#messages.measure(messages)
    // From dsh 0.1.5 the system prompt is a message.
    const blocks = systemPlaces.flatMap((place) => messages[place].content)
    const system = blocks.reduce((text, block) => text + (block.text ?? ''), request.system ?? '')
    return {
      provider,
      model,
      settings: { reasoningEffort: reasoningEffort?.toString(), temperature, maxTokens, stopCount: stop?.length },
      ...counts,
      systemCharacters: system.length,
      systemHash: this.#fingerprint(system),
      tools: this.#measureTools(tools),
    }
  }

  /** @param {NonNullable<ModelRequest['tools']>} tools The host copies them for each request. */
  #measureTools(tools) {
    if (isUnchanged(this.#sentTools?.deref(), tools)) return this.#tools.measured
    const hash = this.#hashOf(tools)
    if (hash === undefined || hash !== this.#tools.hash) {
      const measured = tools.map((tool) => {
        const nodes = countNodes(tool.parameters)
        return { name: tool.name, ...nodes, hash: this.#hashOf(tool) ?? nodes.parameterNodes }
      })
      this.#tools = { hash, measured }
    }
    this.#sentTools = hash === undefined ? undefined : new WeakRef(tools)
    return this.#tools.measured
  }

  /**
   * @param {object} value
   * @returns {number | undefined} Nothing for a schema with a cycle, which JSON cannot hold.
   */
  #hashOf(value) {
    try {
      return this.#fingerprint(JSON.stringify(value))
    } catch {
      return undefined
    }
  }
}
