// Records a run for `npm test`, without the vendors' prompts and tool descriptions, and without this machine's paths.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { CHECKOUT } from '../../scripts/lib/run.js'
import { lines, logsUnder } from '../support/cli.js'

const FOLDER = join(CHECKOUT, '__test__/fixtures/agents')

/** Fields that hold only the vendor's prose, wherever they are. */
const BLANKED = new Set(
  `base_instructions developer_instructions user_instructions collaboration_mode replacement_history retained_context
  replacement_history_metadata resume_metadata internal_chat_message_metadata_passthrough thread_settings metadata
  rate_limits shape params rendered renderedInHumanTurn hookTextLead adviceNotes stdout`.split(/\s+/),
)

const pick = (object, ...keys) => Object.fromEntries(Object.entries(object).filter(([key]) => keys.includes(key)))
const firstSentence = (text) => text.trim().split(/(?<=\.) |\n/)[0]

function claudeRow(row) {
  if (row.type.startsWith('api-request')) return pick(row, 'type', 'sessionId', 'agentId')
  if (row.subtype === 'init')
    return pick(row, 'type', 'subtype', 'cwd', 'session_id', 'model', 'claude_code_version', 'uuid')
  if (row.attachment && row.attachment.type !== 'queued_command')
    return { ...row, attachment: pick(row.attachment, 'type') }
  const isNote = (row.isMeta || row.isSynthetic) && !(row.hookFeedback ?? row.hook_feedback)
  const isFromSubagent = (row.toolUseResult ?? row.tool_use_result)?.agentId
  if (!isNote && !isFromSubagent) return row
  const shorten = (key, value) =>
    ['text', 'content'].includes(key) && typeof value === 'string' ? firstSentence(value) : value
  return { ...row, message: JSON.parse(JSON.stringify(row.message), shorten) }
}

function codexRow(row) {
  const { payload } = row
  const isOurs = /\[play:|<hook_prompt/.test(JSON.stringify(payload.content ?? ''))
  const isPrompt = payload.role === 'developer' || (payload.role === 'user' && !isOurs)
  if (isPrompt || payload.type === 'additional_tools' || row.type === 'world_state')
    return { ...row, payload: pick(payload, 'type', 'role') }
  // The model's own summary is the last line.
  if (row.type === 'compacted') return { ...row, payload: { ...payload, message: payload.message.split('\n').at(-1) } }
  return row
}

function blanked(file, { cwd, home }) {
  const blank = (key, value) => {
    if (BLANKED.has(key)) return undefined
    return typeof value === 'string' ? value.replace(/<note>.*?<\/note>/gs, '') : value
  }
  const rows = lines(readFileSync(file, 'utf8')).map((row) => (row.payload ? codexRow(row) : claudeRow(row)))
  const text = rows.map((row) => `${JSON.stringify(row, blank)}\n`).join('')
  return neutral(text.replaceAll(home, '/home/user'), cwd)
}

const neutral = (text, cwd) => text.replaceAll(cwd, '/srv/app').replaceAll(cwd.replaceAll('/', '-'), '-srv-app')

/** `expected` is stored beside the files, with the path of the run's own log. */
export function record(agent, scenario, run, expected) {
  const folder = join(FOLDER, agent.name, scenario)
  const logs = join(run.home, agent.logs)
  // Codex's folders are dates, and Claude Code's is the workspace's path; neither is read.
  const placeOf = (log) =>
    join('sessions', agent.name.startsWith('codex') ? basename(log) : relative(dirname(run.log), log))
  const files = {
    'expected.json': `${JSON.stringify({ log: placeOf(run.log), ...expected }, null, 2)}\n`,
    'output.jsonl': blanked(run.output, run),
    ...Object.fromEntries(logsUnder(logs).map((log) => [placeOf(log), blanked(log, run)])),
  }
  rmSync(folder, { recursive: true, force: true })
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
}
