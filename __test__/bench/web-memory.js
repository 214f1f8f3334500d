// What the plugin holds after many sessions. dsh keeps every session of a web profile itself, which would hide
// our share in its own growth, so the sessions here are stand-ins that keep nothing.

import { scratch } from '../../scripts/lib/dsh.js'
import { mount } from '../support/context.js'
import { heldMegabytes } from './measure.js'

const host = mount({ output: { enabled: true } }, { webServer: {} })
const [cwd, text] = [scratch(), 'some output of a command, in src/file.js\n'.repeat(100)]
let made = 0
async function megabytesAfter(sessions) {
  for (; made < sessions; made++) {
    const session = host.session(`s${made}`, cwd, {})
    session.turn(1, null)
    for (let call = 0; call < 50; call++) {
      session.append('tool/call', { callId: `c${call}`, name: 'bash', arguments: '{"command":"ls"}' })
      session.append('tool/result', { message: { toolCallId: `c${call}`, content: [{ type: 'text', text }] } })
    }
    session.append('turn/end', { turn: 1, reason: { kind: 'completed' } })
    await host.call(session, 'session_audit')
  }
  return heldMegabytes()
}
console.log('\nWeb profile, 200 kB a session')
for (const sessions of [50, 1000, 3000]) console.log(`After ${sessions} sessions: ${await megabytesAfter(sessions)}`)
await host.dispose()
