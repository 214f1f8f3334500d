// Packs the binaries in js/native for npm, and prints the tarballs in the order in which to publish them.
// Those find each other through a registry. So each platform also gets one tarball that installs from a path or a URL.

import { cpSync, mkdirSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratch } from './lib/dsh.js'
import { packRelease } from './lib/release.js'
import { CHECKOUT, run } from './lib/run.js'

const ASSETS = join(CHECKOUT, 'target/release-assets')
const NATIVE = join(CHECKOUT, 'js/native')

/**
 * @param {string} main The main package's tarball.
 * @param {string} binary A file's name in js/native, such as `dsh-inquest.linux-x64-gnu.node`.
 */
function packWithBinary(main, binary) {
  const folder = scratch()
  run('tar', ['-xzf', main, '--strip-components=1'], { cwd: folder })
  cpSync(join(NATIVE, binary), join(folder, 'js/native', binary))
  const manifestFile = join(folder, 'package.json')
  const { optionalDependencies: _platforms, ...manifest } = JSON.parse(readFileSync(manifestFile, 'utf8'))
  writeFileSync(manifestFile, JSON.stringify(manifest, null, 2))
  const packed = run('npm', ['pack', '--silent', '--pack-destination', ASSETS], { cwd: folder, stdio: 'pipe' }).trim()
  const [, platform] = binary.split('.')
  renameSync(join(ASSETS, packed), join(ASSETS, `${manifest.name}-${manifest.version}-${platform}.tgz`))
}

const tarballs = packRelease()
rmSync(ASSETS, { recursive: true, force: true })
mkdirSync(ASSETS, { recursive: true })
for (const binary of readdirSync(NATIVE).filter((name) => name.endsWith('.node')))
  packWithBinary(tarballs[tarballs.length - 1], binary)
console.log(tarballs.join('\n'))
