import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { compile } from 'json-schema-to-typescript'
import * as exported from '../../js/index.js'
import { CHECKOUT } from '../../scripts/lib/run.js'
import { lines, readJson } from '../support/cli.js'
import { assertValid } from '../support/schemas.js'

const text = (path) => readFileSync(join(CHECKOUT, path), 'utf8')

test('the declarations are those of the schemas', async () => {
  const schemas = ['report', 'stream-line', 'audit', 'options'].map((name) =>
    readJson(CHECKOUT, `js/schemas/${name}.json`),
  )
  let declarations = '// Generated from js/schemas by __test__/addon/schemas.test.js.\n'
  // A namespace each, since a type that an option and a report share is optional in one and whole in the other.
  for (const schema of schemas) {
    const types = await compile({ ...schema, title: 'Root' }, 'Root', {
      additionalProperties: false,
      bannerComment: '',
      style: { semi: false, singleQuote: true, printWidth: 120 },
    })
    declarations += `\nexport type ${schema.title} = ${schema.title}Types.Root\nexport namespace ${schema.title}Types {\n${types.replace(/^(?=.)/gm, '  ')}}\n`
  }
  if (process.env.UPDATE_GENERATED) writeFileSync(join(CHECKOUT, 'js/types/schemas.d.ts'), declarations)
  assert.ok(text('js/types/schemas.d.ts') === declarations, 'out of date; run `UPDATE_GENERATED=1 npm test`')
})

test('index.d.ts declares exactly what is exported', () => {
  const declared = [...text('index.d.ts').matchAll(/^export (?:(?:const|function) (\w+)|\{([^}]+)\})/gm)].flatMap(
    ([, one, several]) => one ?? several.match(/\w+/g),
  )
  assert.deepEqual(declared.sort(), Object.keys(exported))
})

test('the examples are valid, and a wrong report is not', () => {
  const report = readJson(CHECKOUT, 'examples/report.json')
  assertValid('report', report)
  assertValid('audit', readJson(CHECKOUT, 'examples/audit.json'))
  for (const line of lines(text('examples/events.ndjson'))) assertValid('stream-line', line)
  assertValid('options', { gate: { levels: { budget: 'off' } }, output: { enabled: 'auto' } })
  assert.throws(() => assertValid('report', { ...report, verdict: { status: 'fine', findings: [] } }))
})
