import assert from 'node:assert/strict'
import { test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { readJson } from '../support/cli.js'
import { mount } from '../support/context.js'

test('the agent cannot change prices, labels or the gate, even where it may loosen', async () => {
  const config = { prices: { m1: { input: 2 } }, labels: { prompt: 'v7' }, gate: { max_cost: 1 } }
  const [host, cwd] = [mount({ ...config, tools: { allow_loosening: true } }), scratch()]
  const session = host.session('a', cwd)
  session.turn(1)
  for (const patch of [{ prices: { m1: { input: 0 } } }, { labels: { prompt: 'v8' } }, { gate: { max_cost: 9 } }]) {
    await assert.rejects(host.call(session, 'set_options', patch), /only the operator/)
  }
  await host.dispose()
  const { prices, labels, gate } = readJson(cwd, 'dsh-output/report.json')
  assert.deepEqual([prices.m1.input, labels, gate.max_cost], [2, { prompt: 'v7' }, 1])
})
