// Code written against dsh-request-flight-recorder must find the same records here.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as delay } from 'node:timers/promises'
import { Profile, scratch } from '../../scripts/lib/dsh.js'
import { OLD_HOST } from '../../scripts/lib/hosts.js'
import { bash, startModel } from '../../scripts/lib/model.js'
import { startWeb, until } from '../../scripts/lib/web.js'
import { pluginPackage } from '../support/plugins.js'
import { TARBALL, configured } from '../support/runs.js'

const CONSUMER = `
  export const inject = ['requestFlightRecorder', 'commands']
  export function apply({ requestFlightRecorder: recorder, commands }) {
    const handler = async () => {
      const [last, , , first] = recorder.list()
      return { kind: 'success', text: JSON.stringify({ ...recorder.snapshot(), diff: recorder.diff(first.id, last.id).diff.changes }) }
    }
    commands.register({ name: 'snapshot', description: 'The records', handler })
  }`

async function snapshotOf(t, source, cwd, rows) {
  const model = await startModel({
    first: [{ status: 500 }, { calls: [bash('echo one')] }, { text: 'Done.' }],
    cancelled: [{ text: 'Let me think', stalls: true }],
    refused: [{ status: 401 }],
  })
  t.after(model.close)
  const profile = await (await new Profile(OLD_HOST, 'web').add(source)).add(pluginPackage('consumer', CONSUMER))
  const web = await startWeb(profile, { cwd, model, rows })
  t.after(() => web.stop())
  const id = await web.createSession(cwd)
  for (const name of ['first', 'cancelled', 'refused']) {
    await web.prompt(id, `[play:${name}]`)
    await until('the request', () => model.requests.some((request) => request.play === name))
    if (name === 'cancelled') await delay(300).then(() => web.call('session.cancel', { sessionId: id }))
    await web.idle(id)
  }
  const VARYING = ['id', 'sessionId', 'startedAt', 'firstChunkMs', 'totalMs']
  const snapshot = JSON.parse((await web.command(id, '/snapshot')).text, (key, value) =>
    VARYING.includes(key) ? undefined : value,
  )
  return { ...snapshot, diff: snapshot.diff.filter((change) => !/^timing|^prompt|cacheRead/.test(change.field)) }
}

test('the published recorder gives the same records, but for the differences that docs/migrating.md lists', async (t) => {
  const cwd = scratch()
  const theirs = await snapshotOf(t, 'dsh-request-flight-recorder@1.1.0', cwd)
  const ours = await snapshotOf(t, TARBALL, cwd, configured({ tools: { enabled: false } }))
  const [refused, cancelled, , retry, failed] = theirs.records
  refused.outcome.failure = { code: 'AUTH', status: 401 }
  cancelled.outcome.failure = { code: 'ABORTED' }
  failed.outcome.failure = { code: 'SERVER', status: 500 }
  Object.assign(retry, { promptAssembly: failed.promptAssembly, evidence: failed.evidence })
  assert.deepEqual(ours, theirs)
})
