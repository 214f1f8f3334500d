import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { scratch } from '../../scripts/lib/dsh.js'
import { CHECKOUT } from '../../scripts/lib/run.js'
import { BIN, inquest } from '../support/cli.js'
import { Log } from '../support/pages.js'

const MARKUP = '"><img src=x onerror=alert(1)>'
const LOG = join(CHECKOUT, 'examples/session.jsonl')
const DAY = 86_400_000
const folder = scratch()

/** Twenty runs on ten days. Every fourth fails, the newest of those has a page, and a copy of it lies beside another. */
function writeArtifacts() {
  const failed = JSON.parse(inquest(['render', LOG]).stdout)
  for (let number = 0; number < 20; number++) {
    const report = structuredClone(failed)
    Object.assign(report.session, { id: `run-${number}`, cwd_name: number % 2 ? MARKUP : 'shop' })
    report.session.ended_at += (number >> 1) * DAY
    Object.assign(report.overview, { task: `Task ${number} ${MARKUP}`, model: number < 10 ? 'old' : 'new' })
    report.overview.turn_time_ms = 1000 * number
    if (number % 4) report.verdict = { status: 'pass', findings: [] }
    const job = join(folder, `ci/it's #${number}`)
    mkdirSync(job, { recursive: true })
    writeFileSync(join(job, 'report.json'), JSON.stringify(report))
  }
  const [older, newest] = [12, 16].map((number) => join(folder, `ci/it's #${number}`))
  const page = inquest(['render', join(newest, 'report.json'), '--format', 'html']).stdout
  for (const job of [older, newest]) writeFileSync(join(job, 'report.html'), page)
}

let browser
before(async () => {
  browser = await chromium.launch({ executablePath: process.env.INQUEST_CHROMIUM || undefined })
  writeArtifacts()
})
after(() => browser.close())

/** Opens a scan's page, and fails the test on any console error or dialog. */
async function open(t, flags, viewport = { width: 1280, height: 800 }, runs = 'ci') {
  inquest(['scan', runs, '--format', 'html', '--out', 'scan.html', ...flags], { cwd: folder })
  const [page, trouble] = [await browser.newPage({ viewport }), []]
  page.on('console', (message) => trouble.push(message.text()))
  page.on('pageerror', (error) => trouble.push(error.message))
  page.on('dialog', (dialog) => trouble.push(dialog.message()))
  t.after(() => assert.deepEqual(trouble, []))
  await page.goto(pathToFileURL(join(folder, 'scan.html')).href)
  return page
}

const shown = async (page) =>
  (await page.locator('#runs tr:visible .name').allInnerTexts()).map((name) => Number(name.split(' ')[1]))

test('it opens with the trend and the worst runs, and says what made it', async (t) => {
  const page = await open(t, ['--until', '2100-01-01'])
  assert.equal(await page.locator('#trend .bar').count(), 10)
  assert.ok((await page.locator('#runs tbody tr').first().boundingBox()).y < 600)
  assert.deepEqual((await shown(page)).slice(0, 5), [16, 12, 8, 4, 0])
  assert.equal(await page.locator('#runs .name').first().innerText(), `Task 16 ${MARKUP}`)
  assert.match(await page.innerText('#made-by'), /--until 2100-01-01/)
})

test('the filters add up, pick out their part of the chart, and outlast a sort', async (t) => {
  const page = await open(t, [])
  await page.click('#more')
  assert.equal((await shown(page)).length, 20)
  await page.selectOption('[name=project]', MARKUP)
  await page.selectOption('[name=model]', 'new')
  await page.getByRole('button', { name: 'Time' }).click()
  assert.deepEqual(await shown(page), [11, 13, 15, 17, 19])
  assert.equal(await page.locator('#trend .bar i:not(.dim)').count(), 5)
  await page.selectOption('[name=verdict]', 'fail')
  assert.deepEqual(await shown(page), [])
})

test('weeks are compared without being asked for', async (t) => {
  assert.match(await (await open(t, [])).innerText('#groups'), /^By week.*2027-W02.*2027-W03/s)
})

test('the totals follow the filters, and a part that does not says so', async (t) => {
  const prices = ['--set', 'prices.m1.input=1']
  const expected = await (await open(t, [...prices, '--verdict', 'fail'])).innerText('#totals')
  const page = await open(t, prices)
  const all = await page.innerText('#totals')
  await page.selectOption('[name=verdict]', 'fail')
  assert.equal(await page.innerText('#totals'), expected)
  assert.match(await page.innerText('#groups h2'), /of all runs/)
  await page.selectOption('[name=model]', 'new')
  assert.match(await page.innerText('#totals'), /^2 runs.*Median time\s+14\.0s/s)
  await page.selectOption('[name=project]', MARKUP)
  assert.equal(await page.innerText('#totals'), '0 runs')
  for (const name of ['project', 'model', 'verdict']) await page.selectOption(`[name=${name}]`, '')
  assert.equal(await page.innerText('#totals'), all)
})

test('a run that warned is in view, however many failed', async (t) => {
  mkdirSync(join(folder, 'logs'))
  for (let number = 0; number < 12; number++) {
    const log = new Log({ id: `session-${number}` }).turn(`Task ${number}`).bash('pytest', '', number && 1)
    writeFileSync(join(folder, `logs/${number}.jsonl`), String((number ? log : log.edit('a.py')).end()))
  }
  const rows = await shown(await open(t, [], undefined, 'logs'))
  assert.deepEqual([rows.length, rows.at(-1)], [9, 0])
})

test('in Chinese, none of our own words is English', async (t) => {
  const page = await open(t, ['--set', 'locale=zh'])
  const words = await page.evaluate(() => {
    const theirs = 'code, .name, .lead small, .cards td small, [name=project], [name=model]'
    for (const each of document.querySelectorAll(theirs)) each.remove()
    const titles = [...document.querySelectorAll('[title]')].map((each) => each.title)
    const texts = [...document.querySelectorAll('main *')].flatMap((element) => [...element.childNodes])
    return [...titles, ...texts.map((node) => node.nodeValue)].filter(Boolean).join(' ')
  })
  const names = /^(FAIL|UNKNOWN|WARN|PASS|UTC|Token|bash|checks-\w+)$/
  assert.deepEqual(
    [...new Set(words.match(/[A-Za-z][A-Za-z-]{2,}/g))].filter((word) => !names.test(word)),
    [],
  )
})

test('a link leads to a run that has a page, on a phone', async (t) => {
  const page = await open(t, ['--by', 'project', '--set', 'prices.m1.input=1'], { width: 375, height: 700 })
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375)
  assert.equal(await page.locator('#runs a').count(), 1, "another run's page gets no link")
  await page.click('#runs a')
  assert.match(await page.innerText('#about'), /run-16/)
})

test(
  'any other run has a command that works from another folder',
  { skip: process.platform === 'win32' },
  async (t) => {
    const command = await (await open(t, [])).locator('.command').first().innerText()
    const line = command.replace('dsh-inquest', '"$0" "$1"')
    const audit = execFileSync('sh', ['-c', `${line} --format json`, process.execPath, BIN], { cwd: scratch() })
    assert.equal(JSON.parse(audit).session.id, 'run-12')
  },
)
