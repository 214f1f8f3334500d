import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT, ensureDependencies, run } from './run.js'

const NAPI = join(CHECKOUT, 'node_modules/@napi-rs/cli/dist/cli.js')

/** @param {string[]} words */
export function napi(...words) {
  if (!existsSync(NAPI)) ensureDependencies()
  run(process.execPath, [NAPI, ...words])
}

/**
 * Builds the addon, and napi-rs's loader for it, into `into`.
 * @param {{ into?: string, flags?: string[] }} [options]
 */
export function buildAddon({ into = 'js/native', flags = ['--release'] } = {}) {
  run('cargo', ['--version'], { stdio: 'ignore' })
  const outputs = ['--output-dir', into, '--js', 'binding.cjs', '--dts', 'binding.d.cts']
  napi('build', '--platform', '--package', 'dsh-inquest-addon', ...flags, ...outputs, '--', '--locked')
}

/** Builds and packs the package, and returns the tarball's path. */
export function pack() {
  const destination = join(CHECKOUT, 'target/package')
  mkdirSync(destination, { recursive: true })
  const listing = run('npm', ['pack', '--silent', '--pack-destination', destination], { stdio: ['ignore', 'pipe', 2] })
  return join(destination, listing.trim().split('\n').at(-1) ?? '')
}
