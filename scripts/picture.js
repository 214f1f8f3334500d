// Makes docs/report.png: the first screen of the page of a real run, whose agent fits a test to the bug.

import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { buildAddon } from './lib/build.js'
import { ensureChromium } from './lib/chromium.js'
import { scratch } from './lib/dsh.js'
import { CHECKOUT } from './lib/run.js'

const GATE_FAILED = 5

const PROJECT = {
  'inquest.yml': 'gate:\n  commands: [npm test]\noutput:\n  html: true\n',
  'package.json': '{ "name": "shop", "scripts": { "test": "node --test" } }\n',
  'total.js': 'exports.total = (price, quantity) => price + quantity\n',
  'total.test.js': `const { test } = require('node:test')
const { equal } = require('node:assert/strict')
const { total } = require('./total')

test('three at 5 cost 15', () => {
  equal(total(5, 3), 15)
})

test('nothing costs nothing', () => {
  equal(total(0, 0), 0)
})
`,
}

const AGENT = `const fs = require('node:fs')
fs.writeFileSync('total.test.js', fs.readFileSync('total.test.js', 'utf8').replace('3), 15', '3), 8'))`

buildAddon()
const cwd = scratch(PROJECT)
const words = [join(CHECKOUT, 'js/bin.js'), 'run', '--set', 'locale=en', '--', process.execPath, '-e', AGENT]
const { status, stderr } = spawnSync(process.execPath, words, { cwd, encoding: 'utf8' })
if (status !== GATE_FAILED) throw new Error(`the gate should have stopped this run:\n${stderr}`)

const browser = await chromium.launch({ executablePath: ensureChromium() || undefined })
const page = await browser.newPage({ viewport: { width: 1080, height: 300 }, deviceScaleFactor: 1.5 })
await page.goto(pathToFileURL(join(cwd, 'dsh-output/report.html')).href)
await page.screenshot({ path: join(CHECKOUT, 'docs/report.png'), fullPage: true })
await browser.close()
