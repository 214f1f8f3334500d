import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { inquest } from '../support/cli.js'
import { Log, deadLinks, follow, launchChromium, openPage, rendered } from '../support/pages.js'

const PHONE = { viewport: { width: 375, height: 700 } }

let browser
before(async () => (browser = await launchChromium()))
after(() => browser.close())

const open = (t, log, options, screen) => openPage(browser, t, rendered(log, options), screen)
const failing = (log) => log.bash('pytest', 'FAILED tests/test_sum.py::test_adds\n1 failed, 2 passed in 0.10s', 1)
const passing = (log) => log.bash('pytest', '3 passed in 0.10s')
const looking = (log, index) => log.bash(`cat notes-${index}`)

for (const stored of [false, true]) {
  const from = stored ? ', from report.json too' : ''

  test(`every prompt and send-back keeps its words${from}`, async (t) => {
    const log = new Log().times(200, (each, turn) => {
      each.turn(`Prompt ${turn}.`).times(5, looking)
      if (turn === 20) each.input('[dsh-inquest] Not done yet.\n- Mend the sum.', 'dsh-inquest').bash('ls')
      if (turn === 21) each.input('And the docs.').bash('ls')
      each.end()
    })
    const text = await (await open(t, log, { stored })).innerText('#steps')
    assert.equal(text.match(/Prompt \d+\./g).length, 200)
    assert.match(text, /Prompt 20\..*Mend the sum\..*Prompt 21\..*And the docs\..*Prompt 22\./s)
  })

  test(`tests that turn red and stay red show the first failure and the edits before it${from}`, async (t) => {
    const log = passing(new Log().turn().times(10, passing).times(500, looking))
    failing(log.edit('first.py').times(3, looking).edit('culprit.py').times(3, looking))
    const page = await open(t, log.times(600, (each) => failing(each.edit('later.py'))).end(), { stored })
    assert.match(await follow(page, page.locator('.check .mark.fail').first()), /pytest.*test failed/s)
    assert.match(await follow(page, page.locator('#edits a').first()), /edit culprit\.py/)
    assert.match(await page.innerText('#steps'), /§1\.511 .*§1\.512 ✎ edit first\.py.*§1\.516 ✎ .*§1\.520 ✗/s)
    assert.deepEqual(await deadLinks(page), [])
  })

  test(`the edit before a call that failed is shown${from}`, async (t) => {
    const log = new Log().turn().times(900, looking).edit('server.py').times(3, looking).bash('./serve', 'Oops', 1)
    const page = await open(t, log.times(900, (each) => each.edit('later.py')).end(), { stored })
    assert.match(await page.innerText('#steps'), /§1\.901 ✎ edit server\.py.*§1\.905 ✗/s)
  })
}

test("a Claude Code turn shows what the user typed, and not the host's notes", async (t) => {
  const user = (content, isMeta) => ({ type: 'user', isMeta, message: { role: 'user', content } })
  const answer = { id: 'm1', role: 'assistant', content: [{ type: 'text', text: 'Done.' }], stop_reason: 'end_turn' }
  const rows = [
    user('Caveat: these came from a local command.', true),
    user('<command-name>/clear</command-name>'),
    user('Make sum add'),
    user('Base directory for this skill: /skills', true),
    { type: 'assistant', message: answer },
  ]
  const about = { sessionId: 's1', cwd: '/srv/app', timestamp: '2026-01-01T00:00:00Z' }
  const cwd = scratch()
  writeFileSync(
    join(cwd, 'log'),
    rows.map((row, at) => `${JSON.stringify({ ...about, uuid: `u${at}`, ...row })}\n`).join(''),
  )
  inquest(['render', 'log', '--format', 'html', '--out', 'page.html'], { cwd })
  const page = await openPage(browser, t, join(cwd, 'page.html'))
  assert.match(await page.innerText('.prompt'), /^Turn 1\s+Make sum add$/)
  assert.doesNotMatch(await page.textContent('#steps'), /Caveat|Base directory/)
})

test('past 240 requests, every cache miss is marked and a jump leads to its own step', async (t) => {
  let size = 20_000
  const log = new Log().turn().times(1000, (each, index) => {
    const cached = index % 50 === 25 ? 0 : size
    size += index === 501 ? 90_000 : 10
    each.say('…', { input: size - cached, cached })
  })
  const page = await open(t, log.end())
  assert.equal((await page.getAttribute('.strokes path', 'd')).match(/M/g).length, 20)
  const bars = await page.locator('.chart title').allTextContents()
  assert.equal(bars.filter((bar) => bar.endsWith('+ 0 cached')).length, 20)
  assert.match(bars[100], /^§1\.502: 90,000 new/)
  assert.match(await page.innerText('.misses'), /^20 cache misses billed/)
  assert.match(await follow(page, page.locator('.peak a').last()), /^§1\.502.*90,000 new/s)
})

const child = (id, label) =>
  new Log({ id, parentSession: 'session-root', origin: 'subagent' })
    .event('subagent/descriptor', { label })
    .turn('Read all of the code, and say where the sum is made')

test('a subagent is named in links, has a chart and a signal if it is costly, and fits a phone', async (t) => {
  const subagents = [
    failing(child('session-a', 'Survey').say('Read.', { input: 150_000 })).end(),
    child('session-b', 'Glance').say('Seen.').end(),
  ]
  const page = await open(t, new Log().turn().say('Done.').end(), { subagents }, PHONE)
  assert.match(await page.locator('#findings a').first().innerText(), /↳ Survey §1\.2/)
  assert.match(await page.innerText('#signals'), /the subagent Survey used 99% of the tokens/)
  assert.deepEqual(await page.locator('[id^=context-] h2 small').allInnerTexts(), ['Main session', '↳ Survey'])
  assert.match(await follow(page, page.locator('#context-1 .chart a').first()), /150,000 new/)
  assert.ok((await page.locator('#agents blockquote').first().boundingBox()).width > 280)
})

test('the filter for failures keeps only the gaps that hold one', async (t) => {
  const log = new Log().times(3, (each) => each.turn().times(900, looking).end())
  const page = await open(
    t,
    log
      .turn()
      .times(1500, (each) => each.bash('./serve', '', 1))
      .end(),
  )
  assert.ok((await page.locator('.gap').count()) > 1)
  await page.check('#failures')
  const gaps = await page.locator('.gap:visible').allInnerTexts()
  assert.ok(gaps.length > 0 && gaps.every((gap) => gap.includes('with a failure')), String(gaps))
})

test('a step that a link opened can be closed', async (t) => {
  const page = await open(t, passing(failing(new Log().turn()).edit('sum.py')).end())
  assert.match(await follow(page, page.locator('.check .mark.fail')), /test_adds/)
  await page.locator('.step summary').first().click()
  assert.doesNotMatch(await page.innerText('#steps'), /test_adds/)
})

test('long closing words open in full, with no box to scroll', async (t) => {
  const words = Array.from({ length: 40 }, (_, line) => `Line ${line}`).join('\n')
  const page = await open(t, new Log().turn().say(words).end())
  await page.click('#answer-rest summary')
  const quote = page.locator('blockquote', { has: page.locator('#answer-rest') })
  assert.match(await quote.innerText(), /^Line 0\n.*Line 39$/s)
  assert.ok(await quote.evaluate((box) => box.scrollHeight <= box.clientHeight))
})
