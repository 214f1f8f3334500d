import { existsSync } from 'node:fs'
import { loadAddon } from './addon.js'
import { createAuditor } from './audit.js'
import { capture, firstRoot, onProcessExit } from './capture.js'
import { registerCommands } from './commands.js'
import { recordRequests } from './flight/hooks.js'
import { createFlightService } from './flight/service.js'
import { createGuard, messageOf, say } from './guard.js'
import { noticeMissingHooks } from './needs.js'
import { createClaim, noticeMisplacedSettings } from './replaced.js'
import { isHeadless } from './services.js'
import { serveTab } from './tab.js'
import { registerTools } from './tools.js'
import { watchWorkspace } from './watch.js'

/** @import { Context } from './host.js' */

/**
 * @typedef {object} Parts
 * @property {import('./addon.js').Addon} addon
 * @property {import('./native/binding.cjs').CaptureManager} manager
 * @property {import('./native/binding.cjs').FlightRecorder} recorder
 * @property {import('./follower.js').Follower} follower
 * @property {import('./audit.js').Auditor} auditor
 * @property {import('./replaced.js').Claim} claim
 */

/** What `check` exits with when it cannot tell. */
const CANNOT_TELL = 6

/** @typedef {{ gate?: { exit?: unknown } } | null | undefined} Config */

/**
 * A job that relies on a gate must not pass when nothing judges it.
 * @param {boolean} reliesOnGate
 */
function failGateIf(reliesOnGate) {
  onProcessExit(() => {
    if (reliesOnGate && !process.exitCode) process.exitCode = CANNOT_TELL
  })
}

/**
 * Only a wrong config throws. That stops dsh 0.1's boot; 0.2 warns and runs without us.
 * @param {Context} ctx
 * @param {Config} [config]
 */
export function apply(ctx, config) {
  let addon
  try {
    addon = loadAddon()
  } catch (error) {
    say(`no reports will be written: ${messageOf(error)}`)
    const hasGate = Object.keys(config?.gate ?? {}).length > 0 || existsSync('inquest.yml')
    return failGateIf(hasGate && config?.gate?.exit !== false)
  }
  const manager = createManager(addon, ctx, config)
  const guard = createGuard()
  guard('looking for misplaced settings', noticeMisplacedSettings)(ctx, addon, manager)
  guard('starting', () => {
    const follower = capture(ctx, manager, guard)
    const recorder = new addon.FlightRecorder(manager)
    /** @type {Parts} */
    const parts = {
      addon,
      manager,
      recorder,
      follower,
      auditor: createAuditor(ctx, { addon, manager, follower }),
      claim: createClaim(ctx),
    }
    watchWorkspace(ctx, parts, guard)
    noticeMissingHooks(ctx, parts, guard)
    const flight = createFlightService(recorder)
    ctx.effect(() => flight.dispose)
    recordRequests(ctx, recorder, addon.fingerprint, flight.changed)
    parts.claim('requestFlightRecorder', () => ctx.provide('requestFlightRecorder', flight.service))
    ctx.inject(
      ['tools'],
      guard('registering the tools', (inner) => registerTools(inner, parts)),
    )
    ctx.inject(
      ['commands'],
      guard('registering the commands', (inner) => registerCommands(inner, parts)),
    )
    ctx.inject(
      ['connection'],
      guard('serving the tab', (inner) => serveTab(inner, parts)),
    )
  })()
}

/**
 * @param {import('./addon.js').Addon} addon
 * @param {Context} ctx
 * @param {Config} config
 */
function createManager(addon, ctx, config) {
  try {
    return new addon.CaptureManager(JSON.stringify(config ?? null), JSON.stringify(process.env), firstRoot(ctx)?.id)
  } catch (error) {
    if (isHeadless(ctx)) failGateIf(addon.refuseRun(JSON.stringify(config ?? null), process.cwd()))
    // The host prints the stack, which would bury the one line that matters.
    const refusal = new Error(`dsh-inquest: ${messageOf(error)}`)
    refusal.stack = refusal.message
    throw refusal
  }
}
