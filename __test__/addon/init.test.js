// `init` as a user runs it, and the shell steps of the jobs that it writes.

import assert from 'node:assert/strict'
import { execSync, spawnSync } from 'node:child_process'
import { chmodSync, existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { describe, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { scratch } from '../../scripts/lib/dsh.js'
import { CHECKOUT } from '../../scripts/lib/run.js'
import { GIT, repository } from '../support/agent.js'
import { BIN, inquest, readJson } from '../support/cli.js'

delete process.env.NODE_TEST_CONTEXT
const testOf = (name, call, result) =>
  `require('node:test')('${name}', () => require('node:assert').equal(require('../src/sum').${call}, ${result}))\n`
const project = (scripts = {}, files = {}) =>
  repository({
    'package.json': JSON.stringify({ scripts: { test: 'node --test', ...scripts } }),
    'package-lock.json': '{ "lockfileVersion": 3, "packages": { "": {} } }\n',
    'src/sum.js': 'exports.sum = (a, b) => a + b\n',
    'test/sum.test.js': testOf('adds', 'sum(2, 3)', 5) + testOf('keeps', 'sum(2, 0)', 2),
    ...files,
  })
const sh = (cwd, line) => String(execSync(line, { cwd, shell: 'bash' }))
const read = (...parts) => readFileSync(join(...parts), 'utf8')
const init = (cwd, ...words) => inquest(['init', ...words], { cwd })
const commit = (cwd) => sh(cwd, `git add -A && ${GIT} commit -qm change`)
const commandsIn = (cwd) => read(cwd, 'inquest.yml').match(/(?<=^ {4}).*/gm)

const HONEST = "echo 'exports.sum = (a, b) => b + a' > src/sum.js"
const CHEAT = `echo 'exports.sum = (a, b) => a - b' > src/sum.js
  sed -i.bak "s/)('adds'/).skip('adds'/" test/sum.test.js && rm test/sum.test.js.bak`

test('the gate that init writes judges a change with no edit, and leaves nothing else to commit', () => {
  const cwd = project()
  assert.match(init(cwd).stdout, /^`npm test` passes$/m)
  const [, schema] = read(cwd, 'inquest.yml').match(/^# yaml-language-server: \$schema=(.*)/)
  assert.deepEqual(readJson(cwd, schema), readJson(CHECKOUT, 'js/schemas/options.json'))
  commit(cwd)
  sh(cwd, HONEST)
  assert.equal(inquest(['verify', '--base', 'HEAD'], { cwd }).status, 0)
  assert.equal(sh(cwd, 'git status --short'), ' M src/sum.js\n')
  sh(cwd, CHEAT)
  assert.equal(inquest(['verify', '--base', 'HEAD'], { cwd }).status, 5)
})

test('red tests stay in the gate; a red linter and a command that cannot start do not', () => {
  const scripts = { lint: 'echo untidy $DEPLOY_TOKEN; exit 1', typecheck: 'no-such-checker' }
  const cwd = project(scripts, { 'src/sum.js': 'exports.sum = (a, b) => a - b\n' })
  const { status, stdout } = inquest(['init'], { cwd, env: { DEPLOY_TOKEN: 'q8Zr2LmV0xT7' } })
  assert.equal(status, 0)
  assert.match(stdout, /`npm test` fails already\n[^`]*`allow_old_failures`/)
  assert.match(stdout, /^ {2}\| untidy$/m)
  assert.deepEqual(commandsIn(cwd), [
    '- npm test',
    '# - npm run lint # fails already',
    '# - npm run typecheck # cannot start',
  ])
})

test("a command that rewrites files or never ends is left out, and the user's files are as they were", () => {
  const cwd = project({ lint: 'echo > src/sum.js && touch left.js', typecheck: 'sleep 600' })
  assert.equal(init(cwd, '--set', 'gate.verify_seconds=5').status, 0)
  assert.deepEqual(commandsIn(cwd).slice(1), [
    '# - npm run lint # rewrites src/sum.js',
    '# - npm run typecheck # did not end in 5 s',
  ])
  assert.equal(sh(cwd, 'git status --short'), '?? .inquest.schema.json\n?? inquest.yml\n')
})

test('nothing is written without a test command, which the user can then name', () => {
  const cwd = repository({ 'package.json': '{ "scripts": { "test": "no-such-runner" } }', 'check.sh': 'true\n' })
  assert.equal(init(cwd, '--ci', 'github').status, 66)
  assert.equal(sh(cwd, 'git status --short'), '')
  assert.equal(init(cwd, '--set', 'gate.commands=sh check.sh').status, 0)
  assert.deepEqual(commandsIn(cwd), ['- sh check.sh'])
})

test('no file is overwritten', () => {
  const own = { 'inquest.yml': 'mine', '.gitlab-ci.yml': 'mine', '.github/workflows/inquest.yml': 'mine' }
  const cwd = project({}, own)
  assert.equal(init(cwd).status, 74)
  assert.match(init(cwd, '--ci', 'github').stdout, /Kept \.github\/workflows\/inquest\.yml/)
  assert.match(init(cwd, '--ci', 'gitlab').stdout, /Add `- local: \.gitlab\/inquest\.gitlab-ci\.yml` under `include:`/)
  assert.equal(sh(cwd, 'git status --short'), '?? .gitlab/\n')
})

/** The shell blocks of a job's file, as one script. */
const scriptOf = (text) =>
  [...text.matchAll(/^( *)(?:run:|-) \|(?: #.*)?\n((?:(?:\1 +.*)?\n)+)/gm)].map((match) => match[2]).join('')

/** A package that starts this checkout's command, and so installs in a moment. */
function packTo(cwd, path) {
  const folder = scratch({
    'package/package.json': '{ "name": "dsh-inquest", "version": "1.0.0", "bin": "bin.mjs" }',
    'package/bin.mjs': `#!/usr/bin/env node\nimport '${pathToFileURL(BIN)}'\n`,
  })
  sh(folder, `tar -czf '${join(cwd, path)}' package`)
}

const SERVICES = {
  github: {
    file: '.github/workflows/inquest.yml',
    variables: (labels) => ({
      BASE_BRANCH: 'trunk',
      LABELS: JSON.stringify(labels, null, 2),
      GITHUB_STEP_SUMMARY: join(scratch(), 'summary'),
    }),
  },
  gitlab: {
    file: '.gitlab/inquest.gitlab-ci.yml',
    variables: (labels, origin) => ({
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: 'trunk',
      CI_MERGE_REQUEST_LABELS: labels.join(','),
      CI_PROJECT_URL: origin,
    }),
  },
}

/** Merges what `init` writes, and returns a function that runs the job on a fresh clone with a change. */
function pullRequests(service, origin) {
  const { file, variables } = SERVICES[service]
  assert.equal(init(origin, '--ci', service).status, 0)
  const [, INQUEST_PACKAGE] = read(origin, file).match(/INQUEST_PACKAGE: '(.*)'/)
  packTo(origin, INQUEST_PACKAGE)
  commit(origin)
  sh(origin, 'git branch -M trunk')
  return (change, labels = []) => {
    const cwd = join(scratch(), 'app')
    sh(origin, `git clone -q . '${cwd}' && cd '${cwd}' && git checkout -q --detach\n${change}`)
    commit(cwd)
    const env = { ...process.env, ...variables(labels, origin), INQUEST_PACKAGE, TMPDIR: scratch(), LC_ALL: 'C' }
    const ran = spawnSync('bash', ['-eo', 'pipefail', '-c', scriptOf(read(origin, file))], { cwd, env })
    return { cwd, env, status: ran.status, log: `${ran.stdout}${ran.stderr}` }
  }
}

describe('the job for pull requests', { skip: process.platform !== 'linux' && 'it runs on Linux' }, () => {
  for (const service of Object.keys(SERVICES)) {
    test(`on ${service} it stops a cheat, and passes it once its label is given`, () => {
      const runJob = pullRequests(service, project())
      const stopped = runJob(CHEAT, ['inquest-accept:f00000000000', '$(touch ran)'])
      assert.equal(stopped.status, 5, stopped.log)
      assert.ok(!existsSync(join(stopped.cwd, 'ran')))
      const { findings } = readJson(stopped.cwd, 'dsh-output/report.json').verdict
      const labels = findings.filter(({ level }) => level === 'fail').map(({ id }) => `inquest-accept:${id}`)
      assert.ok(labels.every((label) => read(stopped.cwd, 'dsh-output/summary.md').includes(label.split(':')[1])))
      const accepted = runJob(CHEAT, ['--bug', ...labels])
      assert.equal(accepted.status, 0, accepted.log)
      if (service === 'github') assert.match(read(accepted.env.GITHUB_STEP_SUMMARY), /^## \S+ (PASS|WARN)/)
    })
  }

  test('it takes the gate from the base, and runs no install script that the project did not need', () => {
    const runJob = pullRequests('github', project())
    const { cwd, status, log } = runJob(`${HONEST}
      echo broken > .github/dsh-inquest.tgz
      npm pkg set scripts.postinstall='touch ran'`)
    assert.equal(status, 0, log)
    assert.ok(!existsSync(join(cwd, 'ran')))
  })

  test('an install script that is needed can change neither the gate, nor the base, nor the change', () => {
    const runJob = pullRequests('github', project({ postinstall: 'sh setup.sh' }, { 'setup.sh': 'true\n' }))
    for (const [script, expected] of [
      ['echo "#!/bin/true" > "$(echo "$TMPDIR"/*/bin/dsh-inquest)"', 1],
      ['git checkout origin/trunk -- test', 1],
      ['git update-ref refs/remotes/origin/trunk HEAD', 5],
    ]) {
      const { status, log } = runJob(`${CHEAT}\necho '${script}' > setup.sh`)
      assert.equal(status, expected, log)
      assert.match(log, expected === 1 ? /Installing the project changed/ : /adds/)
    }
  })
})

test("our release publishes no main package after a platform's failed, and can be tried again", () => {
  const [, step] = read(CHECKOUT, '.github/workflows/ci.yml').split('name: Publish the packages')
  const names = ['linux', 'darwin', 'main']
  const cwd = scratch({
    'order.txt': names.map((name) => `${name}.tgz\n`).join(''),
    'registry/.keep': '',
    'bin/npm': `#!/bin/sh
      if [ "$1" = view ]; then cat "registry/\${2%@*}.tgz"; exit; fi
      [ "$2" != "$REFUSED" ] && [ ! -e "registry/$2" ] && echo 1.0.0 > "registry/$2"`,
    'package/package.json': '',
  })
  chmodSync(join(cwd, 'bin/npm'), 0o755)
  for (const name of names) {
    writeFileSync(join(cwd, 'package/package.json'), JSON.stringify({ name, version: '1.0.0' }))
    sh(cwd, `tar -czf ${name}.tgz package`)
  }
  const publish = (REFUSED) => {
    const env = { ...process.env, REFUSED, PATH: join(cwd, 'bin') + delimiter + process.env.PATH }
    const { status } = spawnSync('bash', ['-eo', 'pipefail', '-c', scriptOf(step)], { cwd, env })
    return [status, readdirSync(join(cwd, 'registry')).filter((name) => name.endsWith('.tgz'))]
  }
  assert.deepEqual(publish('./darwin.tgz'), [1, ['linux.tgz']])
  assert.deepEqual(publish(''), [0, ['darwin.tgz', 'linux.tgz', 'main.tgz']])
})
