import { languagePreference } from './services.js'

/** @import { Agent, Context } from './host.js' */
/** @import { Parts } from './plugin.js' */

const TEXT_OUTPUT = {
  schema: { type: 'string' },
  /**
   * @param {unknown} _arguments
   * @param {string} text
   */
  render: (_arguments, text) => [{ type: 'text', text }],
}

/**
 * @param {Context} ctx
 * @param {Parts} parts
 */
export function registerTools(ctx, { manager, follower, auditor, claim }) {
  for (const definition of JSON.parse(manager.tools())) {
    const { name } = definition
    /**
     * @param {unknown} input
     * @param {{ agent?: Agent, callId?: string }} call
     */
    const execute = async (input, { agent, callId }) => {
      const json = JSON.stringify(input ?? null)
      if (name === 'session_audit')
        return auditor(manager.auditRequestOfTool(json, languagePreference(ctx)), agent?.session, callId)
      if (!agent) throw new Error(`${name} needs a calling agent`)
      const result = await manager.callTool(await follower.handleOf(agent.session), name, json)
      if (name === 'set_options') follower.pin(agent.session)
      return result
    }
    claim(name, () => ctx.get('tools').register({ ...definition, output: TEXT_OUTPUT, execute }))
  }
}
