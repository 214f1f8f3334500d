import assert from 'node:assert/strict'
import { statSync } from 'node:fs'
import { after, before, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { findFirefox } from '../../scripts/lib/chromium.js'
import { startFirefox } from '../support/firefox.js'
import { Log, deadLinks, follow, launchChromium, openPage, rendered } from '../support/pages.js'

const PYTEST_FAILED = 'FAILED tests/test_sum.py::test_adds - assert 1 == 5\n1 failed, 2 passed in 0.10s'
const PYTEST_PASSED = '3 passed in 0.10s'
const SENT_BACK = '[dsh-inquest] Not done yet.\n- Mend the sum.'

let browser
before(async () => (browser = await launchChromium()))
after(() => browser.close())

const open = (t, log, options) =>
  openPage(browser, t, rendered(log, options), { viewport: { width: 1280, height: 900 } })
const failing = (log) => log.bash('pytest', PYTEST_FAILED, 1)
const passing = (log) => log.bash('pytest', PYTEST_PASSED)
const laneOf = (page, command) => page.locator('.check', { has: page.getByText(command, { exact: true }) })

const storyLog = () =>
  failing(
    new Log()
      .turn('Make sum add')
      .edit('sum.py')
      .edit('tests/test_sum.py')
      .edit('ci/run.yml')
      .say('Finished.')
      .input(SENT_BACK, 'dsh-inquest'),
  )
    .say('All tests pass now.')
    .end()

for (const stored of [false, true]) {
  test(`the first screen tells the story${stored ? ', from report.json too' : ''}`, async (t) => {
    const page = await open(t, storyLog(), { stored, flags: ['--set', 'gate.protect=["ci/**"]'] })
    const expected = [
      ['h1', /^✗ FAIL /],
      ['#advice', /^What to do/],
      ['#sent-back', /^Sent back 1 time.*Mend the sum\./s],
      ['#meaning', /^Do not merge this yet\.$/],
      ['#task', /^Task\s+Make sum add$/],
      ['#changes', /ci\/run\.yml protected.*tests\/test_sum\.py test.*modified sum\.py/s],
      ['.check > ul', /^✗ tests\/test_sum\.py::test_adds$/],
      ['.check > .lane', /pytest\s+✗ test failed 1 failed, 2 passed/],
    ]
    for (const [part, words] of expected) {
      assert.match(await page.innerText(part), words)
      const { y, height } = await page.locator(part).boundingBox()
      assert.ok(y + height <= 900, `${part} ends at ${y + height}`)
    }
    assert.match(await page.innerText('#answer'), /^The agent's closing words\s+All tests pass now\.$/)
    assert.match(await follow(page, page.locator('#sent-back a')), /Sent back\s+\[dsh-inquest\] Not done yet\.\n- Mend/)
    assert.match(await page.innerText('#steps'), /§1\.4 Finished\..*Sent back.*§1\.5 /s)
    assert.deepEqual(await deadLinks(page), [])
  })
}

test('the task and a send-back are quoted exactly', async (t) => {
  const words = 'Make 3**2 + 4**2 equal [25](five)'
  const log = new Log().turn(`# ${words}`).say('No.').input(`[dsh-inquest] Not done yet.\n- ${words}`, 'dsh-inquest')
  const page = await open(t, log.say('Yes.').end())
  assert.equal(await page.innerText('#task blockquote'), `# ${words}`)
  assert.ok((await follow(page, page.locator('#sent-back a'))).includes(words))
})

test('a long list of failures opens to its end', async (t) => {
  const failures = Array.from({ length: 70 }, (_, number) => `FAILED t.py::test_${number} - no\n`).join('')
  const page = await open(t, new Log().turn().bash('pytest', `${failures}70 failed in 0.10s`, 1).end())
  assert.match(await page.innerText('h1'), /and 67 more/)
  await page.getByText('65 more', { exact: true }).click()
  assert.equal(await page.locator('.check li:visible').count(), 70)
})

test('a failing test is named, although a coverage table follows it', async (t) => {
  const table = ' file.js  |      50 |      100 |       0 |      50 | 2                 \n'.repeat(35)
  const summary = 'Test Suites: 1 failed, 1 total\nTests:       1 failed, 2 passed, 3 total\nTime:        0.8 s'
  const output = `FAIL test/sum.test.js\n  ● sum › adds\n\n    Expected: 5\n\n${table}${summary}`
  const page = await open(t, new Log().turn().bash('jest --coverage | tail -50', output).end())
  assert.match(await page.innerText('.check > ul'), /test\/sum\.test\.js::.*adds/)
})

test("a failed check's links begin with the failure, whatever ran after it", async (t) => {
  const log = failing(new Log().turn()).times(30, (each) => each.bash('pytest > /dev/null; echo done', 'done'))
  const page = await open(t, log.end())
  for (const part of ['#findings', '#signals']) {
    const first = page.locator(`${part} a`).first()
    assert.equal(await first.innerText(), '✗ §1.1 decides')
    assert.match(await follow(page, first), /test_adds/)
  }
})

test('each check of one command line has its own result', async (t) => {
  const cargo = 'test adds ... FAILED\n\ntest result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out'
  const page = await open(t, new Log().turn().bash('pytest -q; cargo test', `${PYTEST_PASSED}\n${cargo}`, 101).end())
  assert.equal(await laneOf(page, 'cargo test').locator('.mark').getAttribute('title'), 'cargo test: failed')
  assert.deepEqual(await laneOf(page, 'cargo test').locator('.mark').allInnerTexts(), ['✗'])
  assert.deepEqual(await laneOf(page, 'pytest -q').locator('.mark').allInnerTexts(), ['✓'])
})

for (const stored of [false, true]) {
  test(`one failure among many attempts can be clicked${stored ? ', from report.json too' : ''}`, async (t) => {
    const log = failing(new Log().turn().times(5, passing).wait(20_000)).times(26, passing)
    const page = await open(t, log.end(), { stored })
    assert.match(await page.innerText('.check'), /32 attempts, 31 ok · 26 shown/)
    assert.match(await follow(page, page.locator('.check .mark.fail')), /test_adds/)
    assert.match(await follow(page, page.locator('.check .mark.fail + .mark')), /test passed/)
  })
}

test('3,000 steps stay under 5 MB, keep the edit before the failure, and mark every gap', async (t) => {
  const noise = (log, index) => log.bash(`cat '${'<long>'.repeat(60)}${index}'`, '<output>\n'.repeat(300), 1)
  const log = new Log().turn('First').times(700, noise).say('Half done.').end().turn('Second').times(799, noise)
  failing(log.edit('sum.py').bash('ls')).times(1497, noise)
  const path = rendered(log.end())
  assert.ok(statSync(path).size < 5e6)
  const page = await openPage(browser, t, path)
  assert.match(await follow(page, page.locator('#findings a').first()), /pytest/)
  assert.match(await follow(page, page.locator('#edits a')), /edit sum\.py/)
  const steps = (await page.innerText('#steps')).replaceAll(/^§(?!2\.(799|803) ).*<long>.*\n/gm, '')
  assert.match(steps, /left out, §2\.2–§2\.79\d[^§]*§2\.799 .*§2\.800 ✎ edit.*§2\.801 .*§2\.802 .*§2\.803 [^⋯]*⋯/s)
  assert.match(steps, /§1\.701 words not kept\s+Turn 2\s+Second/s)
  const gaps = [...steps.matchAll(/⋯ ([\d,]+) steps? left out/g)].map(([, count]) => Number(count.replace(',', '')))
  assert.equal(gaps.reduce((sum, count) => sum + count) + (await page.locator('.step').count()), 3000)
  assert.deepEqual(await deadLinks(page), [])
})

/** The first miss falls shorter of its cache, and the second bills more. */
const missLog = () =>
  new Log()
    .turn()
    .say('a', { input: 1000, cached: 89_000 })
    .say('b', { input: 20_000 })
    .say('c', { input: 30_000, cached: 20_000 })
    .say('d', { input: 51_000 })
    .end()

for (const stored of [false, true]) {
  test(`the peak and each cache miss lead to their steps${stored ? ', from report.json too' : ''}`, async (t) => {
    const page = await open(t, missLog(), { stored })
    assert.match(await follow(page, page.locator('.peak a').first()), /§1\.1.*1,000 new \+ 89,000 cached/s)
    assert.deepEqual(await page.locator('.ticks span').allInnerTexts(), ['§1.1', '§1.3'])
    assert.match(await follow(page, page.locator('.chart a').nth(2)), /30,000 new \+ 20,000 cached/)
    assert.match(await follow(page, page.locator('.flags a').first()), /§1\.2.*20,000 tokens billed again/s)
    assert.match(await page.innerText('.misses'), /^§1\.4 cache miss, 50,000 tokens billed again: .*may have expired/)
    assert.match(await page.innerText('#signals'), /The largest miss billed 50,000: .*?\. §1\.4 §1\.2/)
  })
}

test('a subagent that spends the tokens shows by name, and the tables agree with the header', async (t) => {
  const child = new Log({ id: 'session-child', parentSession: 'session-root', origin: 'subagent' })
    .event('subagent/descriptor', { label: 'Survey the code' })
    .turn('Read everything')
    .bash('cat absent', 'No such file', 1)
    .say('It is all in sum.py.', { input: 21_660 })
    .end()
  const page = await open(t, new Log().turn().bash('ls').say('Done.').end(), { subagents: [child] })
  assert.match(
    await page.innerText('#agents tbody'),
    /^↳ Survey the code completed.*21,780 99%.*Read everything.*It is all in sum\.py\./s,
  )
  assert.match(await page.innerText('#figures'), /Tool calls\s+2\s+Failed calls\s+1\s+Tokens\s+22,000/)
  assert.match(await page.innerText('#tools tbody'), /^bash\s+2\s+✗ 1/)
})

test('a stored report shows the output, changes and misses of the events that it trimmed', async (t) => {
  const talk = (log) => log.say('…', { input: 100, cached: 30_000 })
  const log = failing(new Log().turn().times(10, talk).edit('sum.py')).times(10, talk)
  const page = await open(t, log.end(), { stored: true, flags: ['--set', 'events.max_events=30'] })
  assert.match(await page.innerText('.check pre'), /assert 1 == 5/)
  assert.deepEqual(await page.locator('#checks .mark').allInnerTexts(), ['✎', '✗'])
  assert.match(await page.innerText('#changes'), /modified sum\.py/)
  assert.match(await page.innerText('.misses'), /^§1\.11 cache miss/)
  assert.match(await page.innerText('#steps'), /§1\.1 .*⋯ steps that the stored report left out.*§1\.22 /s)
  assert.doesNotMatch(await page.innerText('#checks'), / shown/)
})

test("a check's command shows as typed, after a heredoc and with backticks", async (t) => {
  const typed = 'CI=1 pytest -k "`cat names` or b"'
  const line = `cat > notes.txt <<'END'\n${'some words\n'.repeat(60)}END\n${typed}`
  const page = await open(t, new Log().turn().bash(line, PYTEST_FAILED, 1).end())
  assert.equal(await page.locator('.check code').first().innerText(), typed)
  for (const part of ['h1', '#advice', '#signals'])
    assert.match(await page.innerText(`${part} code`), /`cat names` or b/)
  assert.ok((await page.innerText('.step summary')).includes(typed))
  assert.ok((await follow(page, page.locator('#findings a').first())).includes(typed))
})

test('the time is the time in turns, however long the session lay idle', async (t) => {
  const log = new Log().turn().wait(560).say('Done.').end().wait(53_000_000).event('session/end-seed')
  assert.match(await (await open(t, log)).innerText('#figures'), /Time\s+610ms/)
})

test('in Chinese, none of our own words is English', async (t) => {
  const log = missLog().turn('二').edit('甲.py').bash('pytest', '', 1).input(SENT_BACK).bash('tsc').end('aborted')
  const page = await open(t, log, { flags: ['--set', 'locale=zh'] })
  const words = await page.evaluate(() => {
    for (const theirs of document.querySelectorAll('code, pre, blockquote, #about, #sent-back li')) theirs.remove()
    const titles = [...document.querySelectorAll('.flags [title]')].map((mark) => mark.title)
    const texts = [...document.querySelectorAll('main, main *')].flatMap((element) => [...element.childNodes])
    return [...titles, ...texts.map((node) => node.nodeValue)].filter(Boolean).join(' ')
  })
  const names = /^(FAIL|Agent|[Tt]oken|bash|edit|pytest|tsc|run-completed|checks-\w+)$/
  assert.deepEqual(
    [...new Set(words.match(/[A-Za-z][A-Za-z-]{2,}/g))].filter((word) => !names.test(word)),
    [],
  )
})

const withFirefox = { skip: !findFirefox() && 'Firefox is not installed' }

test('a link into a closed step works in Firefox', withFirefox, async (t) => {
  const log = passing(failing(new Log().turn().times(60, (each) => each.bash('ls'))).edit('sum.py'))
  const send = await startFirefox(t, findFirefox())
  const evaluate = (expression) => send('ExecuteScript', { script: `return ${expression}`, args: [] })
  await send('Navigate', { url: pathToFileURL(rendered(log.end())).href })
  assert.doesNotMatch(await evaluate("document.querySelector('#steps').innerText"), /test_adds/)
  const mark = await send('FindElement', { using: 'css selector', value: '.check .mark.fail' })
  await send('ElementClick', { id: Object.values(mark)[0] })
  assert.match(await evaluate("document.querySelector('#steps').innerText"), /test_adds/)
  const { top, height } = await evaluate("document.querySelector(':target').getBoundingClientRect().toJSON()")
  assert.ok(height > 0 && top >= 0 && top < (await evaluate('innerHeight')), `its top is at ${top}`)
})
