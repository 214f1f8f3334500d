// What the shim asks of the host's optional services. Plugins mount concurrently, so each is asked for when it is needed.

/** @import { Context } from './host.js' */

/** @param {Context} ctx */
export const servesWeb = (ctx) => ctx.get('webServer') !== undefined

/**
 * Whether the profile runs one task and exits. Unlike a service, its row is there from the start of the boot.
 * @param {Context} ctx
 */
export function isHeadless(ctx) {
  /** @type {{ options: { name?: string }, disabled?: boolean }[]} */
  const rows = [...(ctx.get('loader')?.entries() ?? [])]
  return rows.some((row) => row.options.name === '@deepseek-ai/dsh-headless' && !row.disabled)
}

/**
 * @param {Context} ctx
 * @returns {string | undefined}
 */
export function sessionsRoot(ctx) {
  const persistence = ctx.get('sessionPersistence')
  return [persistence?.root, persistence?.config?.root].find((root) => typeof root === 'string')
}

/**
 * @param {Context} ctx
 * @returns {string | undefined}
 */
export function languagePreference(ctx) {
  const settings = ctx.get('settings')
  // dsh 0.2 has only the list of all settings.
  const locale = settings?.get
    ? settings.get('locale')
    : settings?.describe?.().find((/** @type {{ ns: string }} */ entry) => entry.ns === 'locale')?.value
  const preference = locale?.preference
  return typeof preference === 'string' ? preference : undefined
}
