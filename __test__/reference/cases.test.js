// Small logs with the causes of public bug reports, and the right answer for each.
// They are not in this repository: `node __test__/reference/cases.test.js <folder>`.

import assert from 'node:assert/strict'
import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { inquest, readJson } from '../support/cli.js'
import { valuesAt } from '../support/paths.js'

const cases = join(process.argv[2], 'cases/logs')

const all = { ...readJson(cases, 'expected.json'), ...readJson(cases, 'more.json') }

for (const [name, { cause, args, want }] of Object.entries(all)) {
  test(`${name}: ${cause}`, () => {
    const [command, file, ...flags] = args
    const named = inquest(args, { cwd: join(cases, name) })
    const piped = inquest([command, '-', ...flags], { input: readFileSync(join(cases, name, file)) })
    // A pipe has no files beside it, so it gives no subagent's tokens.
    const hasSubagents = readdirSync(join(cases, name)).some((entry) => !entry.includes('.'))
    for (const { stdout, stderr } of hasSubagents ? [named] : [named, piped]) {
      assert.ok(stdout, stderr)
      assert.deepEqual(valuesAt(JSON.parse(stdout), want), want)
    }
  })
}
