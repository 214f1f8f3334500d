import assert from 'node:assert/strict'
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Profile, scratch } from '../../scripts/lib/dsh.js'
import { startModel } from '../../scripts/lib/model.js'
import { inquest, lines, readJson } from './cli.js'

/** `npm test` packs the package once and names the tarball here. */
export const TARBALL = process.env.INQUEST_TARBALL
assert.ok(TARBALL, 'run these tests with `npm test`, or set INQUEST_TARBALL to what `npm pack` made')

export const PROJECT = {
  'package.json': '{ "scripts": { "test": "node --test" } }\n',
  'sum.js': 'exports.sum = (a, b) => a - b\n',
  'sum.test.js': "require('node:test')('adds', () => require('node:assert').equal(require('./sum').sum(2, 3), 5))\n",
}

/** A profile of its own. A headless one is a copy of the one that `npm test` installed. */
export async function installed(host, name) {
  const [profile, home] = [new Profile(host, name), JSON.parse(process.env.INQUEST_HOMES ?? '{}')[host.version]]
  if (name || !home) return profile.add(TARBALL)
  cpSync(home, profile.home, { recursive: true, verbatimSymlinks: true })
  return profile
}

export const configured = (config) => [{ id: 'inquest', config }]

/** One headless run of the play `main`. `plays` may be a function of `signal`, which sends one to dsh. */
export async function play(
  profile,
  plays,
  { config = {}, rows = [], cwd = scratch(PROJECT), prompt = 'fix it', ...launch } = {},
) {
  let running
  const model = await startModel(typeof plays === 'function' ? plays((name) => running.child.kill(name)) : plays)
  try {
    const patch = config ? configured({ ...config, output: { ndjson: true, ...config.output } }) : []
    running = profile.start([`${prompt} [play:main]`], {
      cwd,
      model,
      rows: [...patch, ...rows].length > 0 ? [...patch, ...rows] : undefined,
      ...launch,
    })
    const ended = await running.exited
    const file = (name) => readFileSync(join(cwd, 'dsh-output', name), 'utf8')
    return {
      ...ended,
      cwd,
      requests: model.requests,
      file,
      get report() {
        return readJson(cwd, 'dsh-output/report.json')
      },
      get stream() {
        return lines(file('events.ndjson'))
      },
      /** What the CLI makes of the run's own log. */
      rendered: (format, ...flags) =>
        inquest([
          'render',
          readJson(cwd, 'dsh-output/report.json').session.id,
          '--home',
          profile.home,
          '--format',
          format,
          ...flags,
        ]).stdout,
      /** The text of each tool result, as the model received it. */
      get results() {
        const messages = model.requests.findLast((request) => request.play === 'main').body.messages
        const blocks = messages.flatMap((message) =>
          message.role === 'tool'
            ? [message]
            : Array.isArray(message.content)
              ? message.content.filter((block) => block.type === 'tool_result')
              : [],
        )
        return blocks.map(({ content }) =>
          typeof content === 'string' ? content : content.map((part) => part.text).join(''),
        )
      },
    }
  } finally {
    model.close()
  }
}
