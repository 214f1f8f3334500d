import assert from 'node:assert/strict'
import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { Profile, scratch } from '../../scripts/lib/dsh.js'
import { HOSTS, OLD_HOST } from '../../scripts/lib/hosts.js'
import { CHECKOUT } from '../../scripts/lib/run.js'
import { pluginPackage } from '../support/plugins.js'
import { installed, play } from '../support/runs.js'

function copyOfCheckout(filter) {
  const copy = scratch()
  for (const name of ['package.json', 'cordis.patch.yml', 'js'])
    cpSync(join(CHECKOUT, name), join(copy, name), { recursive: true, filter })
  return copy
}

for (const host of HOSTS) {
  describe(`loading in dsh ${host.version}`, () => {
    test('an unbuilt checkout says how to build it, and dsh still runs', async () => {
      const profile = await new Profile(host).add(copyOfCheckout((path) => !path.endsWith('native')))
      const run = await play(profile, { main: [] })
      assert.deepEqual([run.status, run.stdout], [0, 'Finished.\n'])
      assert.match(run.stderr, /this checkout is not built; run `npm run build` in /)
      assert.equal((await play(profile, { main: [] }, { config: { gate: { exit: true } } })).status, 6)
    })

    test("a binary that cannot load gives the system loader's own error", async () => {
      const copy = copyOfCheckout()
      for (const name of readdirSync(join(copy, 'js/native')).filter((each) => each.endsWith('.node')))
        writeFileSync(join(copy, 'js/native', name), 'not a library'.repeat(9))
      const run = await play(await new Profile(host).add(copy), { main: [] })
      assert.equal(run.status, 0)
      assert.match(run.stderr, /invalid ELF header|not a mach-o|not valid mach-o/)
    })

    test('a wrong option stops the load and fails the gate, and an unknown one only warns', async () => {
      const profile = await installed(host)
      const wrong = await play(profile, { main: [] }, { config: { redact: { args: 'all' }, gate: { exit: true } } })
      assert.equal(wrong.status, host === OLD_HOST ? 1 : 6)
      assert.match(wrong.stderr, /dsh-inquest: option redact\.args must be one of full, truncate, hide/)
      assert.ok(!existsSync(join(wrong.cwd, 'dsh-output')))
      const unknown = await play(profile, { main: [] }, { config: { capacity: 4, output: { juint: false } } })
      assert.deepEqual(
        [unknown.status, unknown.stderr],
        [0, 'dsh-inquest: warning: unknown option output.juint; did you mean output.junit?\n'],
      )
    })

    test('a replaced plugin keeps its names, even if it loads later', async () => {
      const source = `export const inject = ['tools']
        export async function apply(ctx) {
          await new Promise((resolve) => setTimeout(resolve, 300))
          ctx.tools.register({ name: 'session_audit', description: 'old', parameters: { type: 'object', properties: {} }, output: { schema: {}, render: () => [] }, execute: async () => 1 })
        }`
      const run = await play(await (await installed(host)).add(pluginPackage('dsh-session-audit', source)), {
        main: [],
      })
      assert.deepEqual([run.status, run.report.outcome.status], [0, 'success'])
      assert.match(run.stderr, /dsh-session-audit is still installed .* remove dsh-session-audit/)
    })
  })
}
