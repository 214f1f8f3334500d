import assert from 'node:assert/strict'
import { test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { readJson } from '../support/cli.js'
import { mount } from '../support/context.js'

for (const [callsHook, status] of [
  [true, 'pass'],
  [false, 'unknown'],
]) {
  test(`a host that ${callsHook ? 'calls' : 'never calls'} the hook before a turn's end gives ${status}`, async () => {
    const [cwd, host] = [scratch({}), mount({ gate: { send_back: 1 } })]
    const session = host.session('session-a', cwd)
    session.append('turn/start', { turn: 1 })
    session.append('step/start', { turn: 1, step: 1 })
    if (callsHook) await host.emit('agent/turn-stopping', { agent: { session } })
    session.append('turn/end', { turn: 1, reason: { kind: 'completed' } })
    await host.dispose()
    assert.equal(readJson(cwd, 'dsh-output/report.json').verdict.status, status)
  })
}
