// Small logs with the causes of public bug reports, and the right answer for each.
// They are not in this repository: `node __test__/reference/cases.test.js <folder>`.

import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { inquest, readJson } from '../support/cli.js'
import { valuesAt } from '../support/paths.js'

const cases = join(process.argv[2], 'cases/logs')

for (const [name, { cause, args, want }] of Object.entries(readJson(cases, 'expected.json'))) {
  test(`${name}: ${cause}`, () => {
    const [command, file, ...flags] = args
    const named = inquest(args, { cwd: join(cases, name) })
    const piped = inquest([command, '-', ...flags], { input: readFileSync(join(cases, name, file)) })
    for (const { stdout, stderr } of [named, piped]) {
      assert.ok(stdout, stderr)
      assert.deepEqual(valuesAt(JSON.parse(stdout), want), want)
    }
  })
}
