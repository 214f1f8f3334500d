// Counts one agent's messages from request to request. Their text is never read, only its length.

/** @import { Block, Message } from '../host.js' */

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

const emptyTally = () => ({
  /** @type {WeakMap<Message, number>} The place of each message that is counted and cannot change. */
  places: new WeakMap(),
  counted: 0,
  /** Of the messages that are not the system's. */
  length: 0,
  hash: 0,
  roles: new Map(),
  sources: new Map(),
  blockTypes: new Map(),
  /** @type {number[]} */
  systemPlaces: [],
})

export class MessageCounter {
  #tally = emptyTally()
  #rewrites = 0

  /**
   * A request mostly repeats the previous one's messages, and then only the new ones are looked at.
   * @param {Message[]} messages
   */
  measure(messages) {
    const { places, counted, length: earlierLength, hash: earlierHash } = this.#tally
    let repeated = 0
    while (repeated < counted && places.get(messages[repeated]) === repeated) repeated++
    let continues = repeated === counted || earlierLength === 0
    if (repeated < counted) this.#tally = emptyTally()
    const tally = this.#tally
    while (tally.counted < messages.length) {
      this.#add(messages[tally.counted])
      continues ||= tally.length === earlierLength && tally.hash === earlierHash
    }
    if (!continues) this.#rewrites++
    return {
      messages: messages.length,
      roles: [...tally.roles],
      sources: [...tally.sources],
      blockTypes: [...tally.blockTypes],
      rewrites: this.#rewrites,
      systemPlaces: tally.systemPlaces,
    }
  }

  /** @param {Message} message */
  #add(message) {
    const [tally, { role, source, content }] = [this.#tally, message]
    const place = tally.counted++
    count(tally.roles, role)
    count(tally.sources, source?.kind === 'plugin' ? `plugin:${source.form ?? 'opaque'}` : (source?.kind ?? 'unknown'))
    for (const block of content) count(tally.blockTypes, block.type)
    if (role === 'system') tally.systemPlaces.push(place)
    else [tally.length, tally.hash] = [tally.length + 1, withMessage(tally.hash, message)]
    if (Object.isFrozen(message)) tally.places.set(message, place)
  }
}
