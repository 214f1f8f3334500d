// Playwright drives only its own build of Firefox, so the installed one is driven by its Marionette protocol.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { scratch } from '../../scripts/lib/dsh.js'
import { until } from '../../scripts/lib/web.js'

/** Returns a function that sends one WebDriver command and gives its value. */
export async function startFirefox(t, executable) {
  const profile = scratch({ 'user.js': 'user_pref("marionette.port", 0);\n' })
  const words = ['--headless', '--marionette', '--no-remote', '--profile', profile]
  const child = spawn(executable, words, { stdio: 'ignore', env: { ...process.env, HOME: profile } })
  const exited = once(child, 'exit')
  t.after(() => child.kill() && exited)
  const portFile = join(profile, 'MarionetteActivePort')
  const port = await until('Firefox', () => existsSync(portFile) && Number(readFileSync(portFile, 'utf8')))
  // In Latin-1 a character is a byte, which is what a message's length counts.
  const socket = connect(port, '127.0.0.1').setEncoding('latin1')
  t.after(() => socket.destroy())
  let received = ''
  socket.on('data', (text) => (received += text))
  const next = () =>
    until("Firefox's answer", () => {
      const start = received.indexOf(':') + 1
      const end = start + Number.parseInt(received)
      if (start === 0 || received.length < end) return undefined
      const message = Buffer.from(received.slice(start, end), 'latin1').toString()
      received = received.slice(end)
      return JSON.parse(message)
    })
  const send = async (command, parameters = {}) => {
    const message = JSON.stringify([0, 1, `WebDriver:${command}`, parameters])
    socket.write(`${Buffer.byteLength(message)}:${message}`)
    const [, , error, result] = await next()
    if (error) throw new Error(`${command}: ${error.message}`)
    return result?.value
  }
  await next()
  await send('NewSession')
  return send
}
