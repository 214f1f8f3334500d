// What the shim asks of the host's optional services. Plugins mount concurrently, so each is asked for when it is needed.

/** @import { Context } from './host.js' */

/** @param {Context} ctx */
export const servesWeb = (ctx) => ctx.get('webServer') !== undefined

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
  const preference = ctx.get('settings')?.get?.('locale')?.preference
  return typeof preference === 'string' ? preference : undefined
}
