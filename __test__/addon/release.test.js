import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { packRelease } from '../../scripts/lib/release.js'
import { CHECKOUT, run } from '../../scripts/lib/run.js'
import { readJson } from '../support/cli.js'

test('the main package has no binary and no script, and runs on its platform package', () => {
  const project = scratch({ 'package.json': '{}' })
  run('npm', ['install', '--offline', '--silent', ...packRelease()], { cwd: project })
  const main = join(project, 'node_modules/dsh-inquest')
  assert.deepEqual(readdirSync(join(main, 'js/native')), ['binding.cjs', 'binding.d.cts'])
  const { scripts, version, optionalDependencies } = readJson(main, 'package.json')
  assert.equal(scripts, undefined)
  const ours = Object.entries(optionalDependencies).find(([name]) =>
    name.startsWith(`dsh-inquest-${process.platform}-${process.arch}`),
  )
  assert.equal(ours[1], version)
  const inquest = (...words) => run(process.execPath, [join(main, 'js/bin.js'), ...words], { stdio: 'pipe' })
  assert.equal(inquest('--version'), `dsh-inquest ${version}\n`)
  assert.match(inquest('audit', join(CHECKOUT, 'examples/session.jsonl')), /^FAIL/)
})
