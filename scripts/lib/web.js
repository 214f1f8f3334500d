// Drives dsh's web profile as its own page does, without a browser.

import { setTimeout as delay } from 'node:timers/promises'

/**
 * Polls until `read` gives something.
 * @template T
 * @param {string} what
 * @param {() => T | Promise<T>} read
 * @returns {Promise<NonNullable<T>>}
 */
export async function until(what, read) {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await delay(25)) {
    const value = await read()
    if (value) return value
  }
  throw new Error(`gave up waiting for ${what}`)
}

/**
 * @param {import('./dsh.js').Profile} profile
 * @param {import('./dsh.js').Launch} launch
 */
export async function startWeb(profile, launch) {
  const { child, output, exited } = profile.start(['--host', '127.0.0.1', '--port', '0', '--no-open'], launch)
  const url = await until('the web profile', () => {
    if (child.exitCode !== null) throw new Error(`dsh did not boot:\n${output.stderr}`)
    return output.stdout.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0]
  })
  /**
   * @param {string} method
   * @param {object} payload
   */
  const call = async (method, payload) => {
    const body = JSON.stringify({ type: 'client-request', rpcId: crypto.randomUUID(), method, payload })
    const response = await fetch(`${url}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    })
    const text = await response.text()
    const result = response.ok ? JSON.parse(text).result : undefined
    if (!result?.ok) throw new Error(`${method} failed: ${text}`)
    return result.value
  }
  /** @param {string} sessionId */
  const isIdle = async (sessionId) =>
    (await call('session.list', {})).items.some(
      (/** @type {any} */ item) => item.sessionId === sessionId && !item.running,
    )
  return {
    url,
    call,
    output,
    pid: child.pid,
    /** @param {string} cwd */
    createSession: async (cwd) => (await call('session.create', { cwd })).sessionId,
    /**
     * @param {string} sessionId
     * @param {string} text
     */
    prompt: (sessionId, text) =>
      call('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] }),
    /** @param {string} sessionId */
    idle: (sessionId) => until('the turn to end', () => isIdle(sessionId)),
    /**
     * @param {string} sessionId
     * @param {string} line
     * @returns {Promise<{ kind: string, text: string }>}
     */
    command: async (sessionId, line) =>
      (await call('commands/execute', { args: { agentId: sessionId, line, images: [] } })).result,
    stop() {
      child.kill('SIGTERM')
      return exited
    },
  }
}
