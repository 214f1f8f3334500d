import { messageOf } from './guard.js'
import { languagePreference } from './services.js'

/** @import { Context, Invocation } from './host.js' */
/** @import { Parts } from './plugin.js' */

/**
 * @param {Context} ctx
 * @param {Parts} parts
 */
export function registerCommands(ctx, { addon, manager, follower, auditor, recorder, claim }) {
  /**
   * @param {boolean} listsSessions
   * @returns {(invocation: Invocation) => Promise<string>}
   */
  const audit =
    (listsSessions) =>
    async ({ agent, rawInput }) =>
      auditor(manager.auditRequestOfCommand(rawInput, listsSessions, languagePreference(ctx)), agent.session)
  const commands = [
    {
      name: 'session-audit',
      about: {
        en: 'Audit this session or a stored one: verdict, checks and signals',
        zh: '审计当前或已存储的会话：结论、检查与信号',
      },
      input: { hint: '[text|markdown|json] [session id]' },
      answer: audit(false),
    },
    {
      name: 'audit-list',
      about: { en: 'List the latest stored sessions with their verdicts', zh: '列出最近存储的会话及其结论' },
      // Without this, dsh sends the command to the model as a prompt when a word follows it.
      input: { hint: '[text|markdown|json]' },
      answer: audit(true),
    },
    {
      name: 'gate',
      about: {
        en: "Show this project's gate and its open findings, trust its commands, or accept a finding",
        zh: '查看本项目的门禁和未处理的发现、信任其命令，或接受某项发现',
      },
      input: { hint: addon.GATE_HINT },
      /** @param {Invocation} invocation */
      answer: async ({ agent: { session }, rawInput }) => {
        const text = await manager.gateCommand(await follower.handleOf(session), rawInput, languagePreference(ctx))
        follower.noteChangeWithoutEvent()
        return text
      },
    },
    {
      name: 'flight',
      about: { en: 'See model requests without their content', zh: '查看模型请求（不含正文）' },
      input: { hint: addon.FLIGHT_HINT },
      recordInput: false,
      /** @param {Invocation} invocation */
      answer: async ({ agent: { session }, rawInput }) =>
        recorder.command(manager, await follower.handleOf(session), session.id, rawInput, languagePreference(ctx)),
    },
  ]
  const language = manager.language(languagePreference(ctx))
  for (const { about, answer, ...command } of commands) {
    /** @param {Invocation} invocation */
    const handler = (invocation) =>
      answer(invocation).then(
        (text) => ({ kind: 'success', text }),
        (error) => ({ kind: 'error', text: messageOf(error) }),
      )
    claim(command.name, () => ctx.get('commands').register({ ...command, description: about[language], handler }))
  }
}
