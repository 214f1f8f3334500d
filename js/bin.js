#!/usr/bin/env node
import { loadAddon } from './addon.js'
import { messageOf, say } from './guard.js'

/** EX_SOFTWARE, which no run's outcome has. */
const INTERNAL_ERROR = 70

// Rust writes to the descriptors itself, and would fail on a pipe that Node, or a parent Node, made non-blocking.
for (const stream of [process.stdout, process.stderr]) /** @type {any} */ (stream)._handle?.setBlocking?.(true)

try {
  process.exitCode = loadAddon().runCli(['dsh-inquest', ...process.argv.slice(2)])
} catch (error) {
  say(messageOf(error))
  process.exitCode = INTERNAL_ERROR
}
