/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error))

/**
 * One line that neither a terminal nor a CI runner obeys. The addon has the same, but may be what failed to load.
 * GitHub's runner looks for `::name` at the start of a line, and for `##[name]` anywhere, past invisible characters.
 * Azure's and TeamCity's look for `##vso[` and `##teamcity[`.
 * @param {string} text
 */
const inert = (text) =>
  text
    .replace(/\s+/g, ' ')
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\ufffd')
    .replace(/(?<=#\P{ASCII}*#\P{ASCII}*(?:vso|teamcity)?)\[/giu, '\\[')

/**
 * dsh's logger prints nothing in a headless run.
 * @param {string} message
 */
export function say(message) {
  process.stderr.write(`dsh-inquest: ${inert(message)}\n`)
}

/**
 * Makes wrappers that let no failure of ours reach the host, and say each kind once.
 */
export function createGuard() {
  /** @type {Set<string>} */
  const said = new Set()
  /**
   * @template {unknown[]} A
   * @param {string} what
   * @param {(...args: A) => unknown} work
   * @returns {(...args: A) => unknown}
   */
  return (what, work) => {
    /** @param {unknown} error */
    const report = (error) => {
      if (!said.has(what)) say(`${what} failed: ${messageOf(error)}`)
      said.add(what)
    }
    return (...args) => {
      try {
        const result = work(...args)
        return result instanceof Promise ? result.catch(report) : result
      } catch (error) {
        return report(error)
      }
    }
  }
}

/** @typedef {ReturnType<typeof createGuard>} Guard */
