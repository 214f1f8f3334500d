import assert from 'node:assert/strict'
import Ajv from 'ajv'
import { CHECKOUT } from '../../scripts/lib/run.js'
import { readJson } from './cli.js'

const ajv = new Ajv({ validateFormats: false, strictTypes: false })

export function assertValid(name, value) {
  if (!ajv.getSchema(name)) ajv.addSchema(readJson(CHECKOUT, `js/schemas/${name}.json`), name)
  assert.ok(ajv.validate(name, value), ajv.errorsText())
}
