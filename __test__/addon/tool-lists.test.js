import assert from 'node:assert/strict'
import { test } from 'node:test'
import { loadAddon } from '../../js/addon.js'
import { RequestMeter } from '../../js/flight/measure.js'

const frozen = (value) => JSON.parse(JSON.stringify(value), (_, each) => Object.freeze(each))
const measured = (meter, tools) => meter.measure({ messages: [], tools }).tools

test("a request's tools are measured as if none had come before", () => {
  const [meter, mutable] = [new RequestMeter(loadAddon().fingerprint), [{ name: 'a', parameters: { x: 1 } }]]
  const check = (tools) =>
    assert.deepEqual(measured(meter, tools), measured(new RequestMeter(loadAddon().fingerprint), tools))
  for (const parameters of [{ x: 1, y: 2 }, { x: 1, y: 2 }, { y: 2, x: 1 }, { y: 2, x: null }, { y: 2 }])
    check(frozen([{ name: 'a', parameters }]))
  check(mutable)
  mutable[0].parameters.x = 2
  check(mutable)
})
