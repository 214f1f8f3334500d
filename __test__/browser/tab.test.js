import assert from 'node:assert/strict'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { scratch } from '../../scripts/lib/dsh.js'
import { OLD_HOST } from '../../scripts/lib/hosts.js'
import { bash, startModel } from '../../scripts/lib/model.js'
import { startWeb, until } from '../../scripts/lib/web.js'
import { launchChromium } from '../support/pages.js'
import { PROJECT, configured, installed } from '../support/runs.js'

let browser
before(async () => (browser = await launchChromium()))
after(() => browser.close())

/** Real dsh, with a session that plays `moves`. */
async function startSession(t, moves, rows) {
  const model = await startModel({ main: moves, mend: [{ calls: [bash("sed -i 's/-/+/' sum.js && npm test")] }] })
  t.after(model.close)
  const [profile, cwd] = [await installed(OLD_HOST, 'web'), scratch(PROJECT)]
  const web = await startWeb(profile, { cwd, model, rows })
  t.after(() => web.stop())
  const { workspace } = await web.call('workspace.create', { path: cwd })
  const { sessionId } = await web.call('session.create', { workspaceId: workspace.workspaceId })
  await web.prompt(sessionId, '[play:main]')
  return { web, profile, sessionId }
}

async function openSession(t, web, title, locale = 'en-US') {
  const page = await browser.newPage({ locale })
  t.after(() => page.close())
  await page.addLocatorHandler(page.getByRole('button', { name: /^(Continue|继续)$/ }), (button) => button.click())
  await page.goto(web.link)
  await page.getByText(title).first().click()
  return page
}

async function openTab(...session) {
  const page = await openSession(...session)
  await page.getByText('Inquest', { exact: true }).click()
  return { page, tab: page.frameLocator('iframe[title=Inquest]') }
}

test('the tab follows a run, and the step that is being read stays as it is', async (t) => {
  let resume
  const paused = new Promise((resolve) => (resume = resolve))
  const echoes = Array.from({ length: 25 }, (_, index) => ({ calls: [bash(`echo ${index}`)] }))
  const { web, profile, sessionId } = await startSession(t, [
    ...echoes,
    { calls: [bash('echo // >> sum.js; npm test')], before: () => paused },
  ])
  const { page, tab } = await openTab(t, web, 'Scripted session')
  await tab.getByRole('heading', { name: 'UNKNOWN the turn is still running' }).waitFor()
  await tab.getByText('bash echo 24').first().waitFor()

  const step = tab.locator('.step').nth(10)
  await step.locator('summary').click()
  await step.locator('code').evaluate((code) => getSelection().selectAllChildren(code))
  const reading = () =>
    step.evaluate((element) => ({
      top: Math.round(element.getBoundingClientRect().top),
      selected: String(getSelection()),
      isOpen: element.open,
      hasFocus: element.contains(document.activeElement),
    }))
  const first = await reading()
  assert.deepEqual(first, { top: first.top, selected: 'echo 10', isOpen: true, hasFocus: true })
  resume()
  await tab.getByRole('heading', { name: 'FAIL npm test failed' }).waitFor()
  await web.idle(sessionId)
  await tab.locator('#figures').getByText('completed').waitFor()
  const last = await reading()
  assert.ok(Math.abs(last.top - first.top) <= 1, `the step moved from ${first.top} to ${last.top}`)
  assert.deepEqual({ ...last, top: first.top }, first)
  // The pointer has not moved, so this click lands on the same step.
  await page.mouse.down()
  await page.mouse.up()
  assert.equal((await reading()).isOpen, false)

  const { html } = (await (await web.askTab({ sessionId })).json()).result.value
  const isCurrent = (body, fresh) =>
    body.textContent === new DOMParser().parseFromString(fresh, 'text/html').body.textContent
  await until('the tab to equal a fresh page', () => tab.locator('body').evaluate(isCurrent, html), 10_000)
  await tab.locator('#findings a').first().click()
  assert.match(await tab.locator(':target').innerText(), /exit 1/)
  await until("the browser's language to be stored", () =>
    /preference: en/.test(readFileSync(join(profile.home, 'settings.yaml'), 'utf8')),
  )
})

test("in Chinese, a branch follows its parent's verdict, and the tab of a lost connection", async (t) => {
  const { web, sessionId } = await startSession(t, [{ calls: [bash('npm test')] }, { text: 'All done.' }])
  await until('the answer', async () => (await (await web.askTab({ sessionId })).text()).includes('All done.'))
  await web.idle(sessionId)
  const branch = await web.branch(sessionId)
  await web.call('session.rename', { sessionId: branch, title: 'The branch' })
  const { page, tab } = await openTab(t, web, 'The branch', 'zh-CN')
  await tab.getByRole('heading', { name: 'UNKNOWN 无法判定 此分支还没有自己的工作' }).waitFor()
  const note = /继承的历史不在此判定。\s+该会话目前的结论：✗ FAIL 未通过 npm test/
  assert.match(await tab.locator('#branch').innerText(), note)

  await web.prompt(branch, 'Thanks')
  await tab.getByRole('heading', { name: 'PASS 通过' }).waitFor()
  assert.match(await tab.locator('#branch').innerText(), note)
  await web.prompt(sessionId, '[play:mend]')
  await tab.locator('#parent-verdict').getByText('PASS 通过').waitFor()
  await page.route('**/inquest/page', (route) => route.abort())
  await page.getByRole('alert').getByText('dsh 没有响应').waitFor()
})

test("the chat's folded row of a send-back says that it is one, and why", async (t) => {
  const moves = [
    { calls: [bash('echo exports.a = 1 >> sum.js; npm test')] },
    { text: 'All done.' },
    { text: 'It is not mine.' },
  ]
  const { web } = await startSession(t, moves, configured({ gate: { send_back: 1 } }))
  const page = await openSession(t, web, 'Scripted session')
  const summary = page.getByText(/^Sent back: npm test failed/)
  await summary.waitFor()
  assert.ok((await summary.innerText()).length <= 120)
})

test('the tab says which command we are running, and then shows our runs', async (t) => {
  const moves = [{ calls: [bash("sed -i 's/-/+/' sum.js")] }, { text: 'Done.' }]
  const folder = scratch()
  const heldUntil = (name) =>
    `if grep -q + sum.js; then until [ -e ${folder}/${name} ]; do sleep 0.2; done; fi; npm test`
  const gate = { verify: true, commands: ['first', 'second'].map(heldUntil) }
  const { web } = await startSession(t, moves, configured({ gate }))
  const { tab } = await openTab(t, web, 'Scripted session')
  for (const name of ['first', 'second']) {
    await tab.getByRole('heading', { name: new RegExp(`UNKNOWN dsh-inquest is running .*${name} `) }).waitFor()
    writeFileSync(join(folder, name), '')
  }
  await tab.getByRole('heading', { name: 'PASS 2 checks passed in our own run' }).waitFor()
  assert.match(await tab.locator('#own-runs').innerText(), /1 passed · at the start: 1 failed/)
})

/** Real dsh with no gate in its profile. Each session has a project of its own, and plays what it is asked to. */
async function startProjects(t, commands) {
  const plays = Object.entries(commands).map(([name, line]) => [
    name,
    [{ calls: [bash(line)] }, { text: `Did ${name}.` }],
  ])
  const model = await startModel(Object.fromEntries(plays))
  t.after(model.close)
  const web = await startWeb(await installed(OLD_HOST, 'web'), { model })
  t.after(() => web.stop())
  return async (title, files) => {
    const cwd = scratch(files)
    const { workspace } = await web.call('workspace.create', { path: cwd })
    const { sessionId } = await web.call('session.create', { workspaceId: workspace.workspaceId })
    return {
      cwd,
      command: (line) => web.command(sessionId, line),
      async play(name) {
        await web.prompt(sessionId, `[play:${name}]`)
        await until(name, async () => (await (await web.askTab({ sessionId })).text()).includes(`Did ${name}.`))
        await web.idle(sessionId)
      },
      async open() {
        await web.call('session.rename', { sessionId, title })
        return openTab(t, web, title)
      },
    }
  }
}

const MEND = "sed -i 's/a - b/a + b/' sum.js"
const ADD = 'echo exports.a = 1 >> sum.js'
const GATED = { ...PROJECT, 'inquest.yml': 'gate: { commands: [npm test] }\n' }

test('two projects are each judged by their own tests, once they are trusted', async (t) => {
  const project = await startProjects(t, { mend: MEND, add: ADD, spoil: ADD })
  const other = await project('The other', { ...PROJECT, 'inquest.yml': 'gate: { commands: [node --check sum.js] }\n' })
  await other.command('/gate trust')
  await other.play('add')
  assert.match((await other.command('/gate')).text, /^PASS[^]*node --check/)

  const first = await project('The first', GATED)
  await first.play('spoil')
  const { page, tab } = await first.open()
  await page.getByRole('status').getByText("This project's gate is not trusted").waitFor()
  await first.command('/gate trust')
  await page.getByRole('status').getByText('trusted now').waitFor()
  await first.play('mend')
  await tab.getByRole('heading', { name: /PASS/, level: 1 }).waitFor()
  await tab.getByText('npm test').first().waitFor()
  assert.equal(await page.getByRole('status').getByText('trusted').count(), 0)
})

test("a person's edits between turns are never the agent's", async (t) => {
  const project = await startProjects(t, { mend: MEND, more: ADD })
  const session = await project('Edited', { ...GATED, 'old.test.js': "require('node:test')('old', () => {})\n" })
  await session.command('/gate trust')
  await session.play('mend')
  rmSync(join(session.cwd, 'old.test.js'))
  await session.play('more')
  const { tab } = await session.open()
  await tab.getByText('Did more.').first().waitFor()
  assert.match(await tab.getByRole('heading', { level: 1 }).innerText(), /PASS/)
})

test('a finding is accepted from the chat, and the open tab follows', async (t) => {
  const project = await startProjects(t, { both: `${MEND}; echo '# ours' >> inquest.yml` })
  const session = await project('Accepting', GATED)
  await session.command('/gate trust')
  await session.play('both')
  const { page, tab } = await session.open()
  assert.match(await tab.getByRole('heading', { level: 1 }).innerText(), /FAIL.*inquest\.yml/)
  const [, id] = /\n(\w+) {2}/.exec((await session.command('/gate')).text)
  await page.getByRole('textbox').last().fill(`/gate accept ${id}`)
  await page.keyboard.press('Enter')
  await tab.getByRole('heading', { name: /PASS/, level: 1 }).waitFor()
})
