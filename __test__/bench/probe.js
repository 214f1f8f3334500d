// Loads the plugin into real dsh with a stopwatch around everything that it runs on the event loop.
// Comparing whole runs cannot do this: two runs of dsh alone differ by more than the plugin costs.

import { writeFileSync } from 'node:fs'

export const inject = ['sessions']

export async function apply(ctx, { plugin, config, resultFile }) {
  const spent = { chunks: 0, chunkMs: 0, otherMs: 0, flushMs: 0, longestMs: 0 }
  const inquest = await import(plugin)
  /** For a listener that works once the rest of its waterfall has answered. */
  const timedAfter = async (next, listener, args) => {
    const answer = await next()
    const entered = performance.now()
    const result = await listener(...args.slice(0, -1), () => answer)
    spent.otherMs += performance.now() - entered
    return result
  }
  const timed =
    (event, listener) =>
    (...args) => {
      // The time of the rest of a waterfall is the host's.
      let hostMs = 0
      const next = args.at(-1)
      if (event === 'system-prompt/assemble') return timedAfter(next, listener, args)
      if (typeof next === 'function') {
        args[args.length - 1] = () => {
          const entered = performance.now()
          const result = next()
          hostMs += performance.now() - entered
          return result
        }
      }
      const entered = performance.now()
      const result = listener(...args)
      const ms = performance.now() - entered - hostMs
      const isChunk = args[1]?.type === 'assistant/chunk'
      spent.chunks += Number(isChunk)
      spent[isChunk ? 'chunkMs' : 'otherMs'] += ms
      spent.longestMs = Math.max(spent.longestMs, ms)
      if (event === 'session/flush') result?.then(() => (spent.flushMs += performance.now() - entered - ms))
      return result
    }
  const watched = new Proxy(ctx, {
    get: (_, key) =>
      key === 'on' ? (event, listener) => ctx.on(event, timed(event, listener)) : (...args) => ctx[key](...args),
  })
  inquest.apply(watched, config)
  process.on('exit', () => writeFileSync(resultFile, JSON.stringify(spent)))
}
