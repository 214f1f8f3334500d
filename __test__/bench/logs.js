import assert from 'node:assert/strict'
import { join } from 'node:path'
import { BIN, inquest, logsUnder, readJson } from '../support/cli.js'
import { generatedHome } from './generate.js'
import { compare, node } from './measure.js'

const results = {}
for (const steps of [300, 3000, 30_000]) {
  const home = generatedHome(1, steps)
  const [[log], truth] = [logsUnder(home), readJson(home, 'totals.json')]
  const { stats } = JSON.parse(inquest(['render', log]).stdout)
  assert.deepEqual([stats.steps, stats.tokens.input], [truth.steps, truth.inputTokens])
  console.log(`\n${steps} steps, ${Math.round(truth.decodedBytes / 1e6)} MB decoded`)
  const commands = {
    floor: node(join(import.meta.dirname, 'floor.js'), home),
    libzstd: ['zstd', '--test', '--quiet', '--no-asyncio', log],
    audit: node(BIN, 'audit', log),
    render: node(BIN, 'render', log),
  }
  results[steps] = compare(commands, steps > 3000 ? 3 : 7)
}
for (const name of ['audit', 'render'])
  console.log(
    `${name}: ten times the steps take ${(results[30_000][name].ms / results[3000][name].ms).toFixed(1)} times as long`,
  )
