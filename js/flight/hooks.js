// Correlates the three hooks that one model request passes, by its signal, its agent and its session.

import { RequestMeter, measureAssembly } from './measure.js'
import { observeStream, thrown } from './stream.js'

/** @import { Agent, Chunk, Context, ModelRequest, PromptAssembly } from '../host.js' */
/** @import { FlightRecorder } from '../native/binding.cjs' */
/** @import { Fingerprint } from './measure.js' */
/** @import { Observation } from './stream.js' */

/** @typedef {ReturnType<typeof measureAssembly>} Assembly */
/** @typedef {{ agent: Agent, turn: number, step: number }} Place */
/** @typedef {{ turn: number, step: number, attempt: number, assembly?: Assembly, meter: RequestMeter }} Latest */

/**
 * @param {Context} ctx
 * @param {FlightRecorder} recorder
 * @param {Fingerprint} fingerprint
 * @param {() => void} changed
 */
export function recordRequests(ctx, recorder, fingerprint, changed) {
  /** @type {WeakMap<AbortSignal, { agent: Agent, assembly: Assembly }>} */
  const assembled = new WeakMap()
  /** @type {WeakMap<AbortSignal, Place>} */
  const announced = new WeakMap()
  /** @type {WeakMap<Agent, Latest>} */
  const latest = new WeakMap()

  /** @type {(request: ModelRequest) => boolean} Side calls, for a title or a compaction, state a purpose. */
  let isLoopRequest = (request) => request.sessionId !== undefined && request.purpose === undefined
  // The exact marker is private to the host's own copy of the package, which only its loader can give us.
  Promise.resolve()
    .then(() => ctx.get('loader')?.import('@deepseek-ai/dsh-llm'))
    .then((llm) => void (isLoopRequest = llm?.isAgentLoopRequest ?? isLoopRequest))
    .catch(() => {})

  /** @type {{ currentInitiator?: () => Agent | undefined } | undefined} Held, since looking a service up is slow. */
  let agents
  ctx.inject(['agents'], (inner) => void (agents = inner.get('agents')))

  /**
   * @template T
   * @param {() => T} work
   */
  const counted = (work) => {
    try {
      return work()
    } catch {
      recorder.failProjection()
      changed()
    }
  }

  /**
   * @param {ModelRequest} request
   * @returns {Place | string} The reason, if the request cannot be placed. We never guess.
   */
  const placeOf = ({ signal, sessionId }) => {
    if (!signal) return 'missing-signal'
    const place = announced.get(signal)
    if (!place) return 'missing-pending'
    if (agents?.currentInitiator && agents.currentInitiator() !== place.agent) return 'agent-mismatch'
    return sessionId === place.agent.session.id ? place : 'session-mismatch'
  }

  /** @param {ModelRequest} request */
  const begin = (request) => {
    if (!isLoopRequest(request)) return
    const place = placeOf(request)
    if (typeof place === 'string') {
      recorder.missCorrelation(place)
      return changed()
    }
    const { agent, turn, step } = place
    const signal = /** @type {AbortSignal} */ (request.signal)
    const [previous, fresh] = [latest.get(agent), assembled.get(signal)]
    announced.delete(signal)
    assembled.delete(signal)
    // The prompt is assembled once for a step, so a retry carries the first attempt's.
    const retried = previous?.turn === turn && previous.step === step ? previous : undefined
    const assembly = fresh?.agent === agent ? fresh.assembly : retried?.assembly
    const meter = previous?.meter ?? new RequestMeter(fingerprint)
    const attempt = (retried?.attempt ?? 0) + 1
    latest.set(agent, { turn, step, attempt, assembly, meter })
    const ticket = recorder.begin(
      JSON.stringify({
        sessionId: agent.session.id,
        turn,
        step,
        attempt,
        startedAt: Date.now(),
        assembly,
        ...meter.measure(request),
      }),
    )
    changed()
    /** @param {Observation} observation */
    return (observation) => {
      counted(() => recorder.settle(ticket, JSON.stringify(observation)))
      changed()
    }
  }

  ctx.on('system-prompt/assemble', async (_draft, context, /** @type {() => Promise<PromptAssembly>} */ next) => {
    const assembly = await next()
    counted(() => {
      if (context.agent && context.signal)
        assembled.set(context.signal, { agent: context.agent, assembly: measureAssembly(assembly, fingerprint) })
    })
    return assembly
  })

  ctx.on('agent/request', async (payload, next) => {
    const config = await next()
    counted(() => announced.set(payload.signal, { agent: payload.agent, turn: payload.turn, step: payload.step }))
    return config
  })

  ctx.on('llm/stream', (request, /** @type {() => AsyncIterable<Chunk>} */ next) => {
    const settle = counted(() => begin(request))
    if (!settle) return next()
    try {
      return observeStream(next(), settle)
    } catch (error) {
      settle(thrown(error))
      throw error
    }
  })
}
