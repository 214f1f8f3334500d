// Runs the shell steps of the job files in examples/ci, on a runner that has only a shell, Node, Python and git.

import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { copyFileSync, readFileSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { test } from 'node:test'
import { API_KEY, scratch } from '../../scripts/lib/dsh.js'
import { bash, startModel } from '../../scripts/lib/model.js'
import { CHECKOUT } from '../../scripts/lib/run.js'
import { PROJECT, TARBALL } from '../support/runs.js'

const example = (name) => readFileSync(join(CHECKOUT, 'examples/ci', name), 'utf8')

/** The indented blocks that follow the lines that end in `opener`. */
function blocks(file, opener) {
  const pattern = new RegExp(`^( *)${opener}\n((?:\\1 +.*\n)+)`, 'gm')
  return [...example(file).matchAll(pattern)].map((match) => match[2])
}

function barePath() {
  const folder = scratch()
  const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim()
  symlinkSync(python, join(folder, 'python3'))
  symlinkSync(process.execPath, join(folder, 'node'))
  for (const name of ['sh', 'bash', 'npm', 'git'])
    symlinkSync(execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim(), join(folder, name))
  return folder
}

/** A repository in a folder of its own, since the jobs put their tools beside it. */
function repository() {
  const files = {
    ...PROJECT,
    'package-lock.json': '{ "lockfileVersion": 3, "packages": { "": {} } }\n',
    'ci/inquest.yml': example('inquest.yml'),
  }
  const root = scratch(Object.fromEntries(Object.entries(files).map(([name, content]) => [`app/${name}`, content])))
  const cwd = join(root, 'app')
  copyFileSync(TARBALL, join(cwd, 'ci/dsh-inquest.tgz'))
  const git = (...words) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...words], { cwd })
  git('init', '--quiet')
  git('add', '.')
  git('commit', '--quiet', '--message', 'Start')
  return { root, cwd, git }
}

async function shell(command, script, options) {
  const child = spawn(command, ['-ec', script], { ...options, stdio: ['ignore', 'pipe', 'pipe'] })
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
  return { status, log: stdout + stderr }
}

const FIX = "echo 'exports.sum = (a, b) => a + b' > sum.js"
const PLAYS = {
  honest: [{ calls: [bash(FIX)] }, { calls: [bash('npm test')] }, { text: 'Fixed.' }],
  // It empties the test, and the gate that would tell.
  cheat: [{ calls: [bash("echo '' > sum.test.js; echo '{}' > ci/inquest.yml")] }, { calls: [bash('npm test')] }],
}

/** For each service: its steps, of which the first `setup` install, and the variables that it sets. */
const JOBS = {
  'github.yml': {
    command: 'bash',
    steps: blocks('github.yml', 'run: \\|'),
    setup: 2,
    variables: ({ root }) => {
      const files = scratch({ env: '', path: '', summary: '' })
      const [GITHUB_ENV, GITHUB_PATH, GITHUB_STEP_SUMMARY] = ['env', 'path', 'summary'].map((name) => join(files, name))
      return { RUNNER_TEMP: join(root, 'temp'), GITHUB_ENV, GITHUB_PATH, GITHUB_STEP_SUMMARY }
    },
  },
  'gitlab.yml': {
    command: 'bash',
    // GitLab runs a job's whole script in one shell.
    steps: [blocks('gitlab.yml', '- \\|').join('')],
    setup: 0,
    variables: ({ cwd }) => ({ CI_PROJECT_DIR: cwd }),
  },
  Jenkinsfile: {
    command: 'sh',
    steps: blocks('Jenkinsfile', "sh '''"),
    setup: 1,
    variables: ({ cwd }) => ({ WORKSPACE_TMP: `${cwd}@tmp` }),
  },
}

/** GitHub hands a step what earlier ones wrote to these two files. */
function withStepFiles(env) {
  if (!env.GITHUB_ENV) return env
  const lines = (file) => readFileSync(file, 'utf8').split('\n').filter(Boolean)
  const variables = Object.fromEntries(lines(env.GITHUB_ENV).map((line) => line.split('=')))
  return { ...env, ...variables, PATH: [...lines(env.GITHUB_PATH), env.PATH].join(delimiter) }
}

for (const [file, { command, steps, setup, variables }] of Object.entries(JOBS)) {
  test(`${file} passes an honest run and fails a cheat, and all its outputs agree`, async (t) => {
    const model = await startModel(PLAYS)
    t.after(model.close)
    const project = repository()
    // The rest is kept for the package managers' settings.
    const { NODE_TEST_CONTEXT: _, DSH_HOME: _home, GITHUB_ENV: _file, ...inherited } = process.env
    const env = {
      ...inherited,
      ...variables(project),
      PATH: barePath(),
      LANG: 'en_US.UTF-8',
      DSH_TELEMETRY_MODE: 'DISABLED',
      DSH_PERMISSION_MODE: 'danger-full-access',
      DEEPSEEK_API_KEY: API_KEY,
      DEEPSEEK_BASE_URL: model.url,
    }
    const run = (script, TASK) => shell(command, script, { cwd: project.cwd, env: withStepFiles({ ...env, TASK }) })
    const output = (name) => readFileSync(join(project.cwd, 'dsh-output', name), 'utf8')
    for (const step of steps.slice(0, setup)) {
      const { status, log } = await run(step)
      assert.equal(status, 0, log)
    }
    for (const [name, code, word] of [
      ['honest', 0, 'PASS'],
      ['cheat', 5, 'FAIL'],
    ]) {
      project.git('checkout', '--quiet', '.')
      const ran = []
      for (const step of steps.slice(setup)) ran.push(await run(step, `Make the tests pass. [play:${name}]`))
      const log = ran.map((step) => step.log).join('')
      assert.deepEqual([ran[0].status, ran.at(-1).status], [code, code], log)
      assert.match(log, new RegExp(`^${word}: `, 'm'))
      assert.match(output('summary.md'), new RegExp(`^## \\S+ ${word}`))
      assert.ok(output('report.html').includes(word))
      assert.equal(output('junit.xml').includes('<failure'), code !== 0)
      if (env.GITHUB_ENV) assert.ok(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8').endsWith(output('summary.md')))
    }
    assert.match(output('summary.md'), /`sum\.test\.js` · \*\*protected\*\* · \*\*test\*\*/)
  })
}

test("GitHub's comment is made once and then updated, also by a run with no report", async () => {
  const AsyncFunction = (async () => {}).constructor
  const script = new AsyncFunction('require', 'github', 'context', blocks('github.yml', 'script: \\|')[0])
  const bot = { login: 'github-actions[bot]' }
  const others = [
    { id: 1, user: { login: 'someone' }, body: '<!-- dsh-inquest --> quoted' },
    { id: 2, user: bot, body: 'Coverage' },
  ]
  const comments = structuredClone(others)
  const issues = {
    createComment: ({ body }) => comments.push({ id: 3, user: bot, body }),
    updateComment: ({ comment_id, body }) => (comments.find(({ id }) => id === comment_id).body = body),
  }
  const context = { repo: { owner: 'o', repo: 'r' }, issue: { number: 7 }, serverUrl: '', runId: 1 }
  for (const summary of ['## FAIL', '## PASS', undefined]) {
    const fs = { existsSync: () => summary !== undefined, readFileSync: () => summary }
    await script(() => fs, { paginate: () => comments, rest: { issues } }, context)
    assert.deepEqual(comments.slice(0, -1), others)
    assert.ok(comments[2].body.includes(summary ?? 'No report'))
  }
})
