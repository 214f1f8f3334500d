// Runs one of the gate's commands through the host's shell service, confined as the session's own commands are.

import { messageOf } from './guard.js'

/** @import { Context, Session } from './host.js' */

/**
 * @typedef {object} Job
 * @property {string} command
 * @property {string} folder
 * @property {string | null} writable For a run on a copy, the folder that it may write in place of the workspace.
 * @property {Record<string, string>} variables
 * @property {string[]} withheld The variables of this process that it must not get.
 * @property {number} seconds
 */

/** The end of a longer output is kept. */
const MAX_OUTPUT_BYTES = 64 << 20

/**
 * @param {Context} ctx
 * @param {Session} session
 * @param {Job} job
 * @param {AbortSignal} signal
 * @returns {Promise<object>} How it ended, for the addon.
 */
export async function runJob(ctx, session, job, signal) {
  const shell = ctx.get('shell')
  if (!shell) return { how: 'cannot_run', cause: 'this profile has no shell service' }
  try {
    const policy = ctx.get('sandboxPolicy')?.resolve({ session })
    const request = {
      // The host keeps only the last 64 kB of stderr, whatever it is asked for.
      command: process.platform === 'win32' ? job.command : `exec 2>&1\n${job.command}`,
      workdir: job.folder,
      // The host drops only some secrets by itself, and a variable that is given as `undefined`.
      env: { ...Object.fromEntries(job.withheld.map((name) => [name, undefined])), ...job.variables },
      signal,
      stdoutMaxBytes: MAX_OUTPUT_BYTES,
      sandboxPolicy: policy && job.writable ? { ...policy, workspaceRoot: job.writable } : policy,
    }
    // `resolve` would cut the time to the limit for the agent's commands.
    const spec = { ...shell.resolve(request), timeoutMs: job.seconds * 1000 }
    const result = shell.execute ? await (await shell.execute(spec)).result() : await shell.run(spec)
    if (result.aborted || signal.aborted) return { how: 'cancelled' }
    const output = `${result.stdout.text}\n${result.stderr.text}`.toWellFormed()
    return result.timedOut ? { how: 'timed_out', output } : { how: 'exited', code: result.exitCode, output }
  } catch (error) {
    return signal.aborted ? { how: 'cancelled' } : { how: 'cannot_run', cause: messageOf(error) }
  }
}
