// Gives an agent that is about to stop the addon's message, if there is one.

import { languagePreference } from './services.js'

/** @import { Agent, Context } from './host.js' */
/** @import { Guard } from './guard.js' */
/** @import { Parts } from './plugin.js' */

/** dsh 0.2 ends the run on a message whose kind is `plugin`. */
const SOURCE = { kind: 'dsh-inquest', form: 'notice' }
/** dsh's own notices keep to this. */
const SUMMARY_CHARS = 120

/**
 * @param {Context} ctx
 * @param {Parts} parts
 * @param {Guard} guard
 * @param {(agent: Agent, signal?: AbortSignal) => Promise<unknown>} verify Makes our own runs, which the message may quote.
 */
export function sendBack(ctx, { manager, follower }, guard, verify) {
  if (!manager.sendsBack() && !manager.verifies()) return
  /** @param {{ agent: Agent, signal?: AbortSignal }} stopping */
  const onStopping = async ({ agent, signal }) => {
    if (agent.session.header.origin === 'subagent') return
    if (manager.verifies()) await verify(agent, signal)
    if (!manager.sendsBack()) return
    const text = await manager.sendBack(await follower.handleOf(agent.session), languagePreference(ctx))
    if (!text) return
    const { createUserMessage } = await ctx.get('loader').import('@deepseek-ai/dsh-llm')
    // The web chat folds the message to this, which is its first reason.
    const summary = [...(/^- (.+)/m.exec(text)?.[1] ?? text).replaceAll('`', '')].slice(0, SUMMARY_CHARS).join('')
    const message = createUserMessage({ content: [{ type: 'text', text }], source: { ...SOURCE, summary } })
    if (!signal?.aborted) agent.steer(message)
  }
  ctx.on('agent/turn-stopping', guard('sending the agent back', onStopping))
}
