// Gives an agent that is about to stop the addon's message, if there is one.

import { languagePreference } from './services.js'

/** @import { Agent, Context, Session } from './host.js' */
/** @import { Parts } from './plugin.js' */

const NAME = 'dsh-inquest'
/** The first log format in which each producer of messages has a kind of its own. */
const OWN_KINDS_FORMAT = 4
/** dsh's own notices keep to this. */
const SUMMARY_CHARS = 120
const LABEL = { en: 'Sent back: ', zh: '已退回：' }

/**
 * dsh 0.2 ends the run on a message whose kind is `plugin`, and refuses to upgrade an older log that has any other.
 * @param {Session} session
 */
const sourceIn = ({ header }) =>
  (header.version ?? 0) >= OWN_KINDS_FORMAT ? { kind: NAME } : { kind: 'plugin', plugin: NAME }

/**
 * @param {Context} ctx
 * @param {Parts} parts
 * @param {Agent} agent
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>} Whether the turn goes on.
 */
export async function sendBack(ctx, { manager, follower }, agent, signal) {
  const preference = languagePreference(ctx)
  const text = await manager.sendBack(await follower.handleOf(agent.session), preference)
  if (!text) return false
  const { createUserMessage } = await ctx.get('loader').import('@deepseek-ai/dsh-llm')
  // The web chat folds the message to this.
  const firstReason = (/^- (.+)/m.exec(text)?.[1] ?? text).replaceAll('`', '')
  const summary = [...(LABEL[manager.language(preference)] + firstReason)].slice(0, SUMMARY_CHARS).join('')
  const source = { ...sourceIn(agent.session), form: 'notice', summary }
  if (signal.aborted) return false
  agent.steer(createUserMessage({ content: [{ type: 'text', text }], source }))
  return true
}
