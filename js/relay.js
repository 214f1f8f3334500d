// Saving the config replaces the plugin, also while the host waits for one of our runs. The successor then makes that run.

import { setTimeout as delay } from 'node:timers/promises'
import { say } from './guard.js'

/** @import { Agent, Context, Session } from './host.js' */

/** @typedef {{ agent: Agent, signal?: AbortSignal }} Occasion */
/** @typedef {{ disposal: AbortSignal, work: Map<string, (occasion: any) => Promise<any>> }} Instance */

const SUCCESSOR_WAIT_MS = 5000
const POLL_MS = 25

/** @type {WeakMap<Session, Instance>} The last instance of the plugin that found each session live. */
const successors = new WeakMap()

/**
 * @param {Occasion} occasion
 */
async function successorFor({ agent, signal }) {
  for (let waited = 0; waited < SUCCESSOR_WAIT_MS; waited += POLL_MS) {
    if (signal?.aborted) return undefined
    const successor = successors.get(agent.session)
    if (successor && !successor.disposal.aborted) return successor
    await delay(POLL_MS, undefined, { ref: false })
  }
  say('warning: the plugin was unloaded during a turn, so its runs for that turn were not made')
  return undefined
}

/** @param {Context} ctx */
export function createRelay(ctx) {
  const disposal = new AbortController()
  ctx.effect(() => () => disposal.abort())
  /** @type {Instance} */
  const instance = { disposal: disposal.signal, work: new Map() }
  for (const session of ctx.get('sessions').list()) successors.set(session, instance)
  return {
    disposal: disposal.signal,
    /**
     * Makes work that the successor does again if this instance is disposed meanwhile.
     * @template {Occasion} O
     * @template T
     * @param {string} name
     * @param {(occasion: O) => Promise<T>} work
     * @returns {(occasion: O) => Promise<T | undefined>}
     */
    lasting(name, work) {
      const lastingWork = async (/** @type {O} */ occasion) => {
        const result = await work(occasion)
        return disposal.signal.aborted ? (await successorFor(occasion))?.work.get(name)?.(occasion) : result
      }
      instance.work.set(name, lastingWork)
      return lastingWork
    },
  }
}

/** @typedef {ReturnType<typeof createRelay>} Relay */
