import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { scratch } from '../../scripts/lib/dsh.js'
import { inquest } from './cli.js'

const START = 1_800_000_000_000

/** A dsh log, in which each call and each answer is a step of its own. */
export class Log {
  #rows
  #at = { turn: 0, step: 0 }
  #time = START

  constructor(header = {}) {
    this.id = header.id ?? 'session-root'
    this.#rows = [{ type: 'session', version: 4, id: this.id, createdAt: START, cwd: '/srv/app', ...header }]
  }

  event(type, data) {
    this.#rows.push({ type, seq: this.#rows.length - 1, time: (this.#time += 10), data: { ...this.#at, ...data } })
    return this
  }

  wait(ms) {
    this.#time += ms
    return this
  }

  turn(text = 'Fix the tests') {
    this.#at = { turn: this.#at.turn + 1, step: 0 }
    return this.event('turn/start').input(text)
  }

  /** A message that the next step reads. */
  input(text, kind = 'user') {
    this.pending = { content: [{ type: 'text', text }], source: { kind } }
    return this
  }

  #step(text, { input = 100, cached = 0 } = {}) {
    this.#at = { ...this.#at, step: this.#at.step + 1 }
    this.event('step/start')
    if (this.pending) this.event('user/message', this.pending)
    this.pending = undefined
    const message = { content: [{ type: 'text', text }], source: { kind: 'model', provider: 'acme', model: 'm1' } }
    const usage = { inputTokens: input, cacheReadTokens: cached, outputTokens: 10 }
    return this.event('assistant/message', { message, usage })
  }

  say(text, usage) {
    return this.#step(text, usage).event('step/end')
  }

  call(name, input, text) {
    const callId = `c${this.#rows.length}`
    return this.#step('')
      .event('tool/call', { callId, name, arguments: JSON.stringify(input) })
      .event('tool/result', { message: { toolCallId: callId, content: [{ type: 'text', text }] } })
      .event('step/end')
  }

  bash(command, output = '', exit = 0) {
    return this.call('bash', { command }, exit ? `${output}\n[exit code: ${exit}]` : output)
  }

  edit(path) {
    return this.call('edit', { file_path: path, new_string: String(this.#rows.length) }, 'done')
  }

  times(count, add) {
    for (let index = 0; index < count; index++) add(this, index)
    return this
  }

  end(kind = 'completed') {
    return this.event('turn/end', { reason: { kind } })
  }

  toString() {
    return this.#rows.map((row) => `${JSON.stringify(row)}\n`).join('')
  }
}

/** The path of a log's page. With `stored`, the page is drawn from the log's report.json. */
export function rendered(log, { subagents = [], flags = [], stored = false } = {}) {
  const home = scratch()
  for (const each of [log, ...subagents]) {
    const folder = join(home, 'sessions/--srv-app--', each.id)
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, 'session.v4.jsonl'), String(each))
  }
  const render = (input, format) => {
    const out = join(home, `report.${format}`)
    const { status, stderr } = inquest(['render', input, '--home', home, '--format', format, '--out', out, ...flags])
    assert.equal(status, 0, stderr)
    return out
  }
  return render(stored ? render(log.id, 'json') : log.id, 'html')
}

export const launchChromium = () => chromium.launch({ executablePath: process.env.INQUEST_CHROMIUM || undefined })

/** Opens a report, and fails the test on any console error, dialog or further request. */
export async function openPage(browser, t, path, options) {
  const [page, trouble] = [await browser.newPage(options), []]
  page.on('console', (message) => trouble.push(message.text()))
  page.on('dialog', (dialog) => trouble.push(dialog.message()))
  page.on('request', (sent) => sent.isNavigationRequest() || trouble.push(sent.url()))
  t.after(async () => {
    await page.close()
    assert.deepEqual(trouble, [])
  })
  await page.goto(pathToFileURL(path).href)
  return page
}

/** Clicks a link, and gives the text of the step, call or message that it leads to. */
export async function follow(page, link) {
  await link.click()
  return page.locator(':target').evaluate((at) => (at.matches('.body') ? at.parentElement : at).innerText)
}

export const deadLinks = (page) =>
  page.$$eval('a[href], a.mark', (links) =>
    links.filter((link) => !document.getElementById(link.getAttribute('href')?.slice(1))).map((link) => link.outerHTML),
  )
