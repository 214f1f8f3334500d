// How the gate's commands are stopped.

import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as delay } from 'node:timers/promises'
import { repository } from '../support/agent.js'
import { BIN } from '../support/cli.js'

const TESTS = "trap 'sleep 0.2; touch .git/stopped; exit 1' TERM\ntouch .git/started\nsleep 60 & wait\n"

async function appears(file) {
  for (let tries = 0; tries < 1000 && !existsSync(file); tries++) await delay(20)
  return existsSync(file)
}

for (const [cause, signal, seconds] of [
  ['the time is up', undefined, 1],
  ['the gate gets SIGTERM', 'SIGTERM', 60],
  ["the gate's whole group is killed", 'SIGKILL', 60],
]) {
  test(`tests get SIGTERM and time to clean up when ${cause}`, async () => {
    const gate = { commands: ['bash tests.sh; true'], verify_seconds: seconds }
    const cwd = repository({ 'tests.sh': TESTS, 'inquest.yml': JSON.stringify({ gate }) })
    const words = [BIN, 'verify', '--base', 'HEAD', '--config', 'inquest.yml']
    const child = spawn(process.execPath, words, { cwd, detached: true, stdio: 'ignore' })
    const closed = once(child, 'close')
    assert.ok(await appears(join(cwd, '.git/started')))
    if (signal) process.kill(-child.pid, signal)
    await closed
    assert.ok(await appears(join(cwd, '.git/stopped')))
  })
}
