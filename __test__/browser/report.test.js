import assert from 'node:assert/strict'
import { request } from 'node:http'
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { scratch } from '../../scripts/lib/dsh.js'
import { OLD_HOST } from '../../scripts/lib/hosts.js'
import { bash, startModel } from '../../scripts/lib/model.js'
import { startWeb, until } from '../../scripts/lib/web.js'
import { inquest } from '../support/cli.js'
import { PROJECT, installed, play } from '../support/runs.js'

const MARKUP = '<img src=x onerror=alert(1)><script>alert(1)</script>'
let browser
let profile
before(async () => {
  browser = await chromium.launch({ executablePath: process.env.INQUEST_CHROMIUM || undefined })
  profile = await installed(OLD_HOST)
})
after(() => browser.close())

/** Opens a report, and fails the test on any console error, dialog or further request. */
async function open(t, path, options) {
  const [page, trouble] = [await browser.newPage(options), []]
  page.on('console', (message) => trouble.push(message.text()))
  page.on('dialog', (dialog) => trouble.push(dialog.message()))
  page.on('request', (sent) => sent.isNavigationRequest() || trouble.push(sent.url()))
  t.after(() => assert.deepEqual(trouble, []))
  await page.goto(pathToFileURL(path).href)
  return page
}

const reportOf = async (plays) =>
  join((await play(profile, plays, { config: { output: { html: true } } })).cwd, 'dsh-output/report.html')

function rendered(events) {
  const folder = scratch()
  writeFileSync(
    join(folder, 'log'),
    JSON.stringify(events.map(([type, data], seq) => ({ type, seq, time: seq * 100, data }))),
  )
  inquest(['render', join(folder, 'log'), '--format', 'html', '--out', join(folder, 'report.html')])
  return join(folder, 'report.html')
}

test('a good run and an empty one', async (t) => {
  const good = await open(t, await reportOf({ main: [{ calls: [bash("sed -i 's/-/+/' sum.js && npm test")] }] }))
  assert.match(await good.innerText('h1'), /^✓ PASS the run completed and 1 check passed/)
  assert.match(await (await open(t, rendered([]))).innerText('h1'), /^✗ FAIL the session is empty/)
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
  assert.deepEqual([await page.locator('details').count(), await page.locator('details:visible').count()], [3, 1])
  assert.doesNotMatch(readFileSync(path, 'utf8'), /abcdefgh12345678/)
})

test("a subagent has its lane, and its failure's evidence", async (t) => {
  const delegate = ['subagent', { description: 'Run the tests', prompt: '[play:child]', run_in_background: false }]
  const page = await open(t, await reportOf({ main: [{ calls: [delegate] }], child: [{ calls: [bash('npm test')] }] }))
  assert.match(await page.innerText('#timeline'), /Main session.*↳ Run the tests/s)
  await page.click('#findings a')
  assert.match(await page.innerText(':target'), /npm test.*exit 1/s)
})

test('3,000 steps stay under 5 MB, say what is left out, and keep the evidence', async (t) => {
  const steps = Array.from({ length: 3000 }, (_, index) => {
    const [at, command] = [
      { turn: 1, step: index + 1 },
      index === 1500 ? 'pytest' : `cat ${'<long>'.repeat(60)}${index}`,
    ]
    const content = [{ type: 'text', text: `${'<output>\n'.repeat(300)}[exit code: 1]` }]
    return [
      ['step/start', at],
      ['tool/call', { ...at, callId: 'c', name: 'bash', arguments: JSON.stringify({ command }) }],
      ['tool/result', { ...at, message: { toolCallId: 'c', content } }],
      ['step/end', at],
    ]
  })
  const path = rendered([
    ['turn/start', { turn: 1 }],
    ...steps.flat(),
    ['turn/end', { turn: 1, reason: { kind: 'completed' } }],
  ])
  assert.ok(statSync(path).size < 5e6)
  const page = await open(t, path)
  assert.match(await page.innerText('#steps > p'), /^800 of 3,000 steps are shown/)
  await page.click('#findings a')
  assert.match(await page.innerText(':target'), /pytest/)
})

test('the tab in real dsh follows a run, and another origin gets nothing', async (t) => {
  let resume
  const paused = new Promise((resolve) => (resume = resolve))
  const model = await startModel({
    main: [{ calls: [bash('echo one')] }, { calls: [bash('npm test')], before: () => paused }],
  })
  t.after(model.close)
  const [webProfile, cwd] = [await installed(OLD_HOST, 'web'), scratch(PROJECT)]
  const web = await startWeb(webProfile, { cwd, model })
  t.after(() => web.stop())
  const { workspace } = await web.call('workspace.create', { path: cwd })
  const { sessionId } = await web.call('session.create', { workspaceId: workspace.workspaceId })
  await web.prompt(sessionId, '[play:main]')

  const page = await browser.newPage({ locale: 'en-US' })
  await page.addLocatorHandler(page.getByRole('button', { name: 'Continue' }), (button) => button.click())
  await page.goto(web.url)
  await page.getByText('Scripted session').first().click()
  await page.getByText('Inquest', { exact: true }).click()
  const tab = page.frameLocator('iframe[title=Inquest]')
  await tab.getByRole('heading', { name: 'UNKNOWN the turn is still running' }).waitFor()
  resume()
  await tab.getByRole('heading', { name: 'FAIL npm test failed' }).waitFor()
  await web.idle(sessionId)
  await tab.locator('#findings a').first().click()
  assert.match(await tab.locator('#steps').innerText(), /exit 1/)
  if (process.env.INQUEST_SCREENSHOT) await page.screenshot({ path: process.env.INQUEST_SCREENSHOT })
  await until("the browser's language to be stored", () =>
    /preference: en/.test(readFileSync(join(webProfile.home, 'settings.yaml'), 'utf8')),
  )

  const statusFrom = (origin) =>
    new Promise((resolve) => {
      const body = JSON.stringify({ type: 'client-request', rpcId: '1', method: 'page', payload: { sessionId } })
      request(
        `${web.url}/inquest/page`,
        { method: 'POST', headers: { origin, 'content-type': 'application/json' } },
        (response) => resolve(response.resume().statusCode),
      ).end(body)
    })
  assert.deepEqual([await statusFrom(web.url), await statusFrom('http://other.example')], [200, 403])
})
