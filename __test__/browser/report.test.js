import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { OLD_HOST } from '../../scripts/lib/hosts.js'
import { bash } from '../../scripts/lib/model.js'
import { Log, launchChromium, openPage, rendered } from '../support/pages.js'
import { installed, play } from '../support/runs.js'

const MARKUP = '<img src=x onerror=alert(1)><script>alert(1)</script>'
let browser
let profile
before(async () => {
  browser = await launchChromium()
  profile = await installed(OLD_HOST)
})
after(() => browser.close())

const open = (t, path, options) => openPage(browser, t, path, options)

const reportOf = async (plays) =>
  join((await play(profile, plays, { config: { output: { html: true } } })).cwd, 'dsh-output/report.html')

test('a good run and an empty one', async (t) => {
  const good = await open(t, await reportOf({ main: [{ calls: [bash("sed -i 's/-/+/' sum.js && npm test")] }] }))
  assert.match(await good.innerText('h1'), /^✓ PASS the run completed and 1 check passed/)
  assert.match(await (await open(t, rendered(new Log()))).innerText('h1'), /^✗ FAIL the session is empty/)
})

test('a finding leads to its evidence by keyboard, on a phone, and markup stays text', async (t) => {
  const moves = [
    { text: MARKUP, calls: [bash(`echo '${MARKUP}' sk-abcdefgh12345678`)] },
    { calls: [bash(`npm test | tail -70; echo '${MARKUP}'`)] },
  ]
  const path = await reportOf({ main: moves })
  const page = await open(t, path, { viewport: { width: 375, height: 700 }, colorScheme: 'dark' })
  await page.keyboard.press('Tab')
  await page.keyboard.press('Enter')
  assert.match(await page.innerText(':target'), /npm test \| tail.*test failed.*fail 1.*<img src=x/s)
  assert.equal(await page.locator('img, script').count(), 0)
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth))
  await page.check('#failures')
  assert.deepEqual([await page.locator('.step').count(), await page.locator('.step:visible').count()], [3, 1])
  assert.doesNotMatch(readFileSync(path, 'utf8'), /abcdefgh12345678/)
})

test("a subagent has its lane, and its failure's evidence", async (t) => {
  const delegate = ['subagent', { description: 'Run the tests', prompt: '[play:child]', run_in_background: false }]
  const page = await open(t, await reportOf({ main: [{ calls: [delegate] }], child: [{ calls: [bash('npm test')] }] }))
  assert.match(await page.innerText('#timeline'), /Main session.*↳ Run the tests/s)
  await page.click('#findings a')
  assert.match(await page.innerText(':target'), /npm test.*exit 1/s)
})
