// What a release offered to programs stays, so these lists may only grow.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import * as main from 'dsh-inquest'
import * as invariant from 'dsh-inquest/invariant'
import { CHECKOUT } from '../../scripts/lib/run.js'
import { readJson } from '../support/cli.js'
import { mount } from '../support/context.js'

test('the entries, exports, commands and service methods are the released ones', async () => {
  const commands = {}
  const host = mount({}, { commands: { register: (command) => (commands[command.name] = command) } })
  const { exports, bin } = readJson(CHECKOUT, 'package.json')
  const names = (object) => Object.keys(object).sort().join(' ')
  assert.deepEqual([exports, bin, main, invariant, commands, host.services.requestFlightRecorder].map(names), [
    '. ./client ./icon ./invariant ./locale/*.json ./package.json ./schemas/*',
    'dsh-headless-json dsh-inquest',
    'FLIGHT_LIMITS FLIGHT_RECORDER_PROTOCOL_VERSION FLIGHT_RECORD_SCHEMA_VERSION RequestAttemptId apply inject name readReport',
    'apply inject name',
    'audit-list flight gate session-audit',
    'diff get health info latest list snapshot subscribe',
  ])
  await host.dispose()
})
