import { existsSync, mkdirSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { CHECKOUT, ensureDependencies, run } from './run.js'

const NAPI = join(CHECKOUT, 'node_modules/@napi-rs/cli/dist/cli.js')

/** @param {string[]} words */
export function napi(...words) {
  if (!existsSync(NAPI)) ensureDependencies()
  run(process.execPath, [NAPI, ...words])
}

/**
 * Builds the addon, and napi-rs's loader for it, into js/native.
 * @param {string[]} flags napi-rs's; with none, the build is the unoptimised one that the tests share
 */
export function buildAddon(...flags) {
  run('cargo', ['--version'], { stdio: 'ignore' })
  const outputs = ['--output-dir', 'js/native', '--js', 'binding.cjs', '--dts', 'binding.d.cts']
  napi('build', '--platform', '--package', 'dsh-inquest-addon', ...flags, ...outputs, '--', '--locked')
}

/**
 * Runs the Rust tests. napi-rs always names its target, so naming the same one lets both use one build of the dependencies.
 * @param {string[]} words for the test harness
 */
export function testRust(...words) {
  const target = run('rustc', ['--print', 'host-tuple'], { stdio: ['ignore', 'pipe', 2] }).trim()
  // The export tests mostly wait for retries, so more threads than cores finish sooner.
  const threads = `--test-threads=${availableParallelism() * 2}`
  run('cargo', ['test', '--locked', '--quiet', '--target', target, '--', threads, ...words], { stdio: 'inherit' })
}

/** Packs the package with an unoptimised addon, and returns the tarball's path. */
export function pack() {
  const destination = join(CHECKOUT, 'target/package')
  mkdirSync(destination, { recursive: true })
  const listing = run('npm', ['pack', '--silent', '--pack-destination', destination], {
    stdio: ['ignore', 'pipe', 2],
    env: { ...process.env, INQUEST_PROFILE: 'dev' },
  })
  return join(destination, listing.trim().split('\n').at(-1) ?? '')
}
