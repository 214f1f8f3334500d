import { join } from 'node:path'
import { messageOf, say } from './guard.js'

/** @import { Context } from './host.js' */

/** The plugins that this one replaces, and the names that each takes. */
const REPLACED = {
  'dsh-headless-json': ['output_status', 'output_events', 'set_options'],
  'dsh-session-audit': ['session_audit', 'session-audit', 'audit-list'],
  'dsh-request-flight-recorder': ['flight', 'requestFlightRecorder'],
}

/** @typedef {{ id?: string, config?: object, insert?: Patch[] }} Patch */

/**
 * The user's patches to the loader's rows, also those whose row is gone.
 * @param {Context} ctx
 * @returns {Promise<Patch[]>}
 */
async function userPatches(ctx) {
  const [loader, profile] = [ctx.get('loader'), ctx.get('profileContext')]
  // dsh 0.1 keeps them on the row that includes the profile. 0.2 keeps only their result, so they are read again.
  if (!profile) return [...(loader?.entries?.() ?? [])].flatMap((row) => row.options?.config?.patches ?? [])
  const { loadOptionalPatches, PROFILE_PATCH_FILENAME } = await loader.import('@deepseek-ai/dsh-app-boot')
  // From 0.2.2 the patches of the command line are files too.
  const files = [profile.patchPath, join(profile.home, PROFILE_PATCH_FILENAME), ...(profile.overlayPaths ?? [])]
  return [...files.flatMap((file) => loadOptionalPatches('dsh', file) ?? []), ...(profile.overlays ?? [])]
}

/**
 * dsh drops a patch whose row is gone without a word, so a setting such as `redact.args`, or the gate, would be lost.
 * @param {Context} ctx
 * @param {import('./addon.js').Addon} addon
 * @param {import('./native/binding.cjs').CaptureManager} manager
 */
export async function noticeMisplacedSettings(ctx, addon, manager) {
  /** @type {{ advice: string, drops_gate: boolean }[]} */
  const settings = JSON.parse(addon.misplacedSettings(JSON.stringify(await userPatches(ctx))))
  for (const { advice, drops_gate: dropsGate } of settings) {
    say(dropsGate ? `the gate is refused, so no run can pass: ${advice}` : `warning: ${advice}`)
    if (dropsGate) manager.refuseGate(advice)
  }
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
