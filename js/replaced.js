import { messageOf, say } from './guard.js'

/** @import { Context } from './host.js' */

/** The plugins that this one replaces, and the names that each takes. */
const REPLACED = {
  'dsh-headless-json': ['output_status', 'output_events', 'set_options'],
  'dsh-session-audit': ['session_audit', 'session-audit', 'audit-list'],
  'dsh-request-flight-recorder': ['flight', 'requestFlightRecorder'],
}

/**
 * A second registration of a name throws, and would stop the host if it were the old plugin's.
 * So we leave its names to it, whichever of us loads first.
 * @param {Context} ctx
 */
export function createClaim(ctx) {
  const rows = [...(ctx.get('loader')?.entries?.() ?? [])]
  const installed = Object.entries(REPLACED).filter(([plugin]) =>
    rows.some((row) => row.options?.name === plugin && !row.disabled),
  )
  /** @param {string} plugin */
  const advice = (plugin) => `remove it with \`dsh plugin --profile <profile> remove ${plugin}\``
  for (const [plugin, names] of installed)
    say(`${plugin} is still installed and keeps ${names.join(', ')}; ${advice(plugin)}`)
  /**
   * @param {string} name
   * @param {() => unknown} register
   */
  return (name, register) => {
    if (installed.some(([, names]) => names.includes(name))) return
    try {
      register()
    } catch (error) {
      const owner = Object.entries(REPLACED).find(([, names]) => names.includes(name))?.[0]
      say(
        `${name} was not registered (${messageOf(error)})${owner ? `; if ${owner} is installed, ${advice(owner)}` : ''}`,
      )
    }
  }
}

/** @typedef {ReturnType<typeof createClaim>} Claim */
