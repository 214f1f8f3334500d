// The packages as npm gets them: one for each platform, and the main one, which holds no binary and no script.

import { cpSync, existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { napi } from './build.js'
import { CHECKOUT, run } from './run.js'

/** @param {string} folder */
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))

/**
 * Packs each platform whose binary is in `js/native`, and then the main package.
 * @returns {string[]} The tarballs, in the order in which to publish them.
 */
export function packRelease() {
  const staging = join(CHECKOUT, 'target/npm')
  rmSync(staging, { recursive: true, force: true })
  const [platforms, main] = [join(staging, 'platforms'), join(staging, 'main')]
  napi('create-npm-dirs', '--npm-dir', platforms)
  /** @param {string} folder */
  const binaryFor = (folder) => join(CHECKOUT, 'js/native', manifestOf(folder).main)
  const built = readdirSync(platforms)
    .map((platform) => join(platforms, platform))
    .filter((folder) => existsSync(binaryFor(folder)))
  if (built.length === 0) throw new Error('js/native holds no binary; run `npm run build` first')
  for (const folder of built) {
    cpSync(binaryFor(folder), join(folder, manifestOf(folder).main))
    cpSync(join(CHECKOUT, 'LICENSE'), join(folder, 'LICENSE'))
  }

  const { scripts: _scripts, devDependencies: _devDependencies, ...manifest } = manifestOf(CHECKOUT)
  for (const name of [...manifest.files, 'README.md', 'README.zh.md', 'LICENSE'])
    cpSync(join(CHECKOUT, name), join(main, name), { recursive: true, filter: (path) => !path.endsWith('.node') })
  const optionalDependencies = Object.fromEntries(built.map((folder) => [manifestOf(folder).name, manifest.version]))
  writeFileSync(join(main, 'package.json'), JSON.stringify({ ...manifest, optionalDependencies }, null, 2))

  return [...built, main].map((cwd) =>
    join(staging, run('npm', ['pack', '--silent', '--pack-destination', staging], { cwd, stdio: 'pipe' }).trim()),
  )
}
