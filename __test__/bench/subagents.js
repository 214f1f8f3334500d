// Our thread's processor time as a run gets more subagents. The sessions are stand-ins.
// The time is read from /proc, so this part needs Linux.

import { readFileSync } from 'node:fs'
import { scratch } from '../../scripts/lib/dsh.js'
import { mount } from '../support/context.js'
import { noProc, ourThreads } from '../support/files.js'

const cpuMs = (threads) =>
  threads.reduce((sum, thread) => sum + Number(readFileSync(`${thread}/schedstat`, 'utf8').split(' ')[0]) / 1e6, 0)
const endTurn = (session, turn) => session.append('turn/end', { turn, reason: { kind: 'completed' } })

/** @param {boolean} reportsBack Whether the root rests while each one works and then gets a turn, as on dsh 0.2. */
async function threadMs(subagents, reportsBack) {
  const earlier = ourThreads()
  const [host, cwd] = [mount({}), scratch()]
  const root = host.session('root', cwd)
  const checkpoint = () => host.emit('session/flush', root)
  let turn = 1
  root.turn(turn, null)
  for (let number = 0; number < subagents; number++) {
    const child = host.session(`c${number}`, cwd, { events: [], header: { origin: 'subagent', parentSession: 'root' } })
    child.turn(1, null)
    if (reportsBack) endTurn(root, turn)
    await checkpoint()
    for (const command of ['ls', 'cat sum.js', 'npm test']) {
      child.append('tool/call', { callId: command, name: 'bash', arguments: JSON.stringify({ command }) })
      child.append('tool/result', { message: { toolCallId: command, content: [{ type: 'text', text: 'ok' }] } })
    }
    endTurn(child, 1)
    await host.end(child)
    await checkpoint()
    if (reportsBack) root.turn(++turn, null)
  }
  endTurn(root, turn)
  // Disposing the root writes its last report, and leaves the thread to be measured.
  await host.end(root)
  await checkpoint()
  const ms = cpuMs(ourThreads().filter((thread) => !earlier.includes(thread)))
  await host.dispose()
  return Math.round(ms)
}

console.log('\nOur thread, in ms, by the number of subagents')
if (noProc) console.log(`Left out: it ${noProc}`)
else {
  // The first run builds the parsers and patterns.
  await threadMs(1, false)
  const rows = {}
  for (const count of [30, 300, 3000])
    rows[count] = { 'in one turn': await threadMs(count, false), 'a turn after each': await threadMs(count, true) }
  console.table(rows)
}
