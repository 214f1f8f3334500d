// Drives dsh's web profile as its own page does, without a browser.

import { setTimeout as delay } from 'node:timers/promises'
import { OLD_HOST } from './hosts.js'

/**
 * Polls until `read` gives something.
 * @template T
 * @param {string} what
 * @param {() => T | Promise<T>} read
 * @param {number} [patienceMs]
 * @returns {Promise<NonNullable<T>>}
 */
export async function until(what, read, patienceMs = 120_000) {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await delay(25)) {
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
  const link = await until('the web profile', () => {
    if (child.exitCode !== null) throw new Error(`dsh did not boot:\n${output.stderr}`)
    return output.stdout.match(/http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/)?.[0]
  })
  const [url, isOld] = [new URL(link).origin, profile.host === OLD_HOST]
  // dsh 0.2 answers only those who have the cookie that its printed link gives.
  const cookies = isOld ? [] : (await fetch(link, { redirect: 'manual' })).headers.getSetCookie()
  const cookie = cookies.map((each) => each.split(';')[0]).join('; ')
  /**
   * @param {string} method
   * @param {object} payload
   */
  const call = async (method, payload) => {
    const body = JSON.stringify({ type: 'client-request', rpcId: crypto.randomUUID(), method, payload })
    const response = await fetch(`${url}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', cookie },
      body,
    })
    const text = await response.text()
    const result = response.ok ? JSON.parse(text).result : undefined
    if (!result?.ok) throw new Error(`${method} failed: ${text}`)
    return result.value
  }
  /**
   * @param {string} verb
   * @param {object} request
   * @param {string} [parameter] Its name in dsh 0.2.
   */
  const session = (verb, request, parameter = 'request') =>
    isOld ? call(`session.${verb}`, request) : call(`session/${verb}`, { args: { [parameter]: request } })
  const noAttachments = isOld ? { images: [] } : { submittedAttachments: [] }
  /** @param {string} sessionId */
  const isIdle = async (sessionId) =>
    (await session('list', {}, '_request')).items.some(
      (/** @type {any} */ item) => item.sessionId === sessionId && !item.running,
    )
  const [channel, method] = isOld ? ['/inquest', 'page'] : ['/api', 'inquest/page']
  /**
   * Asks as the Inquest tab does.
   * @param {object} payload
   * @param {Record<string, string>} [headers]
   */
  const askTab = (payload, headers) =>
    fetch(`${url}${channel}/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', cookie, ...headers },
      body: JSON.stringify({ type: 'client-request', rpcId: 'tab', method, payload }),
    })
  return {
    url,
    link,
    askTab,
    /** @param {string} sessionId */
    branch: async (sessionId) => (await session('fork', { sessionId })).sessionId,
    /** @param {string} sessionId */
    cancel: (sessionId) => session('cancel', { sessionId }),
    call,
    output,
    pid: child.pid,
    /** @param {string} cwd */
    createSession: async (cwd) => (await session('create', { cwd })).sessionId,
    /**
     * @param {string} sessionId
     * @param {string} text
     */
    prompt: (sessionId, text) =>
      session('prompt', {
        ...(!isOld && { requestId: crypto.randomUUID() }),
        sessionId,
        mode: 'queue',
        content: [{ type: 'text', text }],
      }),
    /** @param {string} sessionId */
    idle: (sessionId) => until('the turn to end', () => isIdle(sessionId)),
    /**
     * @param {string} sessionId
     * @param {string} line
     * @returns {Promise<{ kind: string, text: string }>}
     */
    command: async (sessionId, line) =>
      (await call('commands/execute', { args: { agentId: sessionId, line, ...noAttachments } })).result,
    stop() {
      child.kill('SIGTERM')
      return exited
    },
  }
}
