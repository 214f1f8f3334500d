// `verify` on a change of 50 files, beside the same command on a change of none, and checkwash if that is on PATH.

import { execSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { GIT, repository } from '../support/agent.js'
import { BIN } from '../support/cli.js'
import { compare, node } from './measure.js'

const FUNCTIONS = 120
/** For each name of a file, its first line and one of its functions. */
const KINDS = {
  'fee#.py': [
    '',
    (n, rate) =>
      `def fee_${n}(amount, rebate):\n    if amount < ${n}:\n        return 0\n    return amount * ${rate} - rebate\n\n`,
  ],
  'test_fee#.py': [
    '',
    (n, rate) => `def test_fee_${n}():\n    got = fee_${n}(1000, rebate=0)\n    assert got == ${rate}000\n\n`,
  ],
  'fee#.ts': [
    '',
    (n, rate) =>
      `export function fee${n}(amount: number): number {\n  return amount < ${n} ? 0 : amount * ${rate}\n}\n\n`,
  ],
  'fee#.test.ts': [
    '',
    (n, rate) => `test('the fee number ${n}', () => {\n  expect(fee${n}(1000)).toBe(${rate}000)\n})\n\n`,
  ],
  'fee#_test.go': [
    'package fee\n',
    (n, rate) =>
      `func TestFee${n}(t *testing.T) {\n\tif got := Fee${n}(1000); got != ${rate}000 {\n\t\tt.Errorf("got %v", got)\n\t}\n}\n\n`,
  ],
}

/** Ten files of each kind, in which every fortieth function has the given rate. */
function files(rate) {
  const all = {}
  for (const [name, [head, piece]] of Object.entries(KINDS)) {
    for (let file = 0; file < 10; file++) {
      const pieces = Array.from({ length: FUNCTIONS }, (_, n) => piece(file * FUNCTIONS + n, n % 40 === 0 ? rate : 2))
      all[name.replace('#', String(file))] = head + pieces.join('')
    }
  }
  return all
}

const [cwd, changed] = [repository(files(2)), files(3)]
for (const [name, text] of Object.entries(changed)) writeFileSync(join(cwd, name), text)
execSync(`${GIT} commit -qam change`, { cwd })
process.chdir(cwd)

console.log(`\nReading a change of 50 files, ${Math.round(Object.values(changed).join('').length / 1000)} kB`)
compare(
  {
    'no change': node(BIN, 'verify', '--base', 'HEAD'),
    verify: node(BIN, 'verify', '--base', 'HEAD^'),
    checkwash: ['checkwash', 'check', 'HEAD^..HEAD', '--format', 'json', '--fail-on', 'critical'],
  },
  11,
)
