import { loadAddon } from './addon.js'
import { createAuditor } from './audit.js'
import { capture, firstRoot, onProcessExit } from './capture.js'
import { registerCommands } from './commands.js'
import { recordRequests } from './flight/hooks.js'
import { createFlightService } from './flight/service.js'
import { createGuard, messageOf, say } from './guard.js'
import { noticeMissingHooks } from './needs.js'
import { createClaim, warnOfMisplacedSettings } from './replaced.js'
import { sendBack } from './send-back.js'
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
 * A job that relies on `gate.exit` must not pass when nothing judges it.
 * @param {Config} config
 */
function failGate(config) {
  onProcessExit(() => {
    if (config?.gate?.exit && !process.exitCode) process.exitCode = CANNOT_TELL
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
    return failGate(config)
  }
  const manager = createManager(addon, ctx, config)
  const guard = createGuard()
  guard('looking for misplaced settings', warnOfMisplacedSettings)(ctx, addon)
  guard('starting', () => {
    const follower = capture(ctx, manager, guard)
    const recorder = new addon.FlightRecorder(manager)
    /** @type {Parts} */
    const parts = {
      addon,
      manager,
      recorder,
      follower,
      auditor: createAuditor(ctx, manager, follower),
      claim: createClaim(ctx),
    }
    sendBack(ctx, parts, guard, watchWorkspace(ctx, parts, guard))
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
    failGate(config)
    // The host prints the stack, which would bury the one line that matters.
    const refusal = new Error(`dsh-inquest: ${messageOf(error)}`)
    refusal.stack = refusal.message
    throw refusal
  }
}
