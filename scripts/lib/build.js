import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT, ensureDependencies, run } from './run.js'

const NAPI = join(CHECKOUT, 'node_modules/@napi-rs/cli/dist/cli.js')

/**
 * Builds the addon, and napi-rs's loader for it, into `into`.
 * @param {{ into?: string, flags?: string[] }} [options]
 */
export function buildAddon({ into = 'js/native', flags = ['--release', '--features', 'node'] } = {}) {
  if (!existsSync(NAPI)) ensureDependencies()
  run('cargo', ['--version'], { stdio: 'ignore' })
  run(process.execPath, [
    NAPI,
    'build',
    '--platform',
    ...flags,
    '--output-dir',
    into,
    '--js',
    'binding.cjs',
    '--dts',
    'binding.d.cts',
    '--',
    '--lib',
    '--locked',
  ])
}

/** Builds and packs the package, and returns the tarball's path. */
export function pack() {
  const destination = join(CHECKOUT, 'target/package')
  mkdirSync(destination, { recursive: true })
  const listing = run('npm', ['pack', '--silent', '--pack-destination', destination], { stdio: ['ignore', 'pipe', 2] })
  return join(destination, listing.trim().split('\n').at(-1) ?? '')
}
