// Turns the host's objects into names, counts and fingerprints, so that no content crosses into the recorder.
// A message's text is never read, only its length.

import { FLIGHT_LIMITS } from './contract.js'

/** @import { Block, Message, ModelRequest, PromptAssembly } from '../host.js' */

/** @typedef {(text: string) => number} Fingerprint */

/**
 * What one agent's previous request began with.
 * @typedef {{ length: number, hash: number, rewrites: number }} History
 */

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

/**
 * @param {Map<string, number>} counts
 * @param {string} name
 */
const count = (counts, name) => counts.set(name, (counts.get(name) ?? 0) + 1)

/**
 * @param {Block[] | undefined} blocks
 * @returns {number}
 */
const textLength = (blocks) =>
  blocks?.reduce((sum, block) => sum + (block.text?.length ?? textLength(block.content)), 0) ?? 0

/**
 * Adds a message's id and size to a running hash. Pruning keeps the id and changes the size.
 * @param {number} hash
 * @param {Message} message
 */
function withMessage(hash, { id = '', content }) {
  let next = Math.imul(hash, 31) + textLength(content)
  for (let at = Math.max(0, id.length - 8); at < id.length; at++) next = Math.imul(next, 31) + id.charCodeAt(at)
  return next | 0
}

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
 * @param {ModelRequest} request
 * @param {History} history Updated to this request.
 * @param {Fingerprint} fingerprint
 */
export function measureRequest(request, history, fingerprint) {
  const [roles, sources, blockTypes] = [new Map(), new Map(), new Map()]
  // From dsh 0.1.5 the system prompt is a message.
  let system = request.system ?? ''
  let [length, hash] = [0, 0]
  let continues = history.length === 0
  for (const message of request.messages) {
    const { role, source, content } = message
    count(roles, role)
    count(sources, source?.kind === 'plugin' ? `plugin:${source.form ?? 'opaque'}` : (source?.kind ?? 'unknown'))
    for (const block of content) count(blockTypes, block.type)
    if (role === 'system') {
      for (const block of content) system += block.text ?? ''
    } else {
      hash = withMessage(hash, message)
      if (++length === history.length) continues = hash === history.hash
    }
  }
  Object.assign(history, { length, hash, rewrites: history.rewrites + (continues ? 0 : 1) })
  const tools = (request.tools ?? []).map((tool) => {
    const nodes = countNodes(tool.parameters)
    // A schema that was cut short may hold a cycle, which JSON cannot.
    return {
      name: tool.name,
      ...nodes,
      hash: fingerprint(JSON.stringify(nodes.truncated ? { ...tool, parameters: nodes } : tool)),
    }
  })
  const { provider, model, reasoningEffort, temperature, maxTokens, stop } = request
  return {
    provider,
    model,
    settings: { reasoningEffort: reasoningEffort?.toString(), temperature, maxTokens, stopCount: stop?.length },
    messages: request.messages.length,
    roles: [...roles],
    sources: [...sources],
    blockTypes: [...blockTypes],
    systemCharacters: system.length,
    systemHash: fingerprint(system),
    rewrites: history.rewrites,
    tools,
  }
}
