import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { Profile } from '../../scripts/lib/dsh.js'
import { HOSTS } from '../../scripts/lib/hosts.js'
import { bash } from '../../scripts/lib/model.js'
import { CHECKOUT } from '../../scripts/lib/run.js'
import { inquest, readJson } from '../support/cli.js'
import { pluginPackage } from '../support/plugins.js'
import { TARBALL, play } from '../support/runs.js'

const MARKER = 'ZEBRAMARKER'

/** Reads the service as any consumer would, and changes the tools, the prompt and the model when the play says so. */
const CONSUMER = `
  import { writeFileSync } from 'node:fs'
  export const inject = ['requestFlightRecorder', 'tools', 'systemPrompt']
  export function apply(ctx) {
    const recorder = ctx.requestFlightRecorder
    const tool = (name, execute) => ({
      name, execute, description: '${MARKER}', parameters: { type: 'object', properties: { what: { type: 'string', description: '${MARKER}' } } },
      output: { schema: {}, render: () => [{ type: 'text', text: '${MARKER}' }] },
    })
    let model
    ctx.systemPrompt.variable('planted', () => '${MARKER}')
    ctx.tools.register(tool('change', async ({ what }) => {
      if (what === 'tools') ctx.tools.register(tool('late_tool', async () => 1))
      if (what === 'system') ctx.systemPrompt.section({ name: 'late-section', order: 500, text: '${MARKER}' })
      if (what === 'model') model = 'deepseek-v4-pro'
      return 1
    }))
    ctx.on('agent/request', async (_, next) => ({ ...(await next()), ...(model && { model }) }))
    let notices = 0
    recorder.subscribe(() => notices++)
    ctx.on('session/event', (_, event) => {
      if (event.type === 'turn/end') writeFileSync('flight.json', JSON.stringify({ ...recorder.snapshot(), notices, frozen: Object.isFrozen(recorder.latest().request.tools[0]) }))
    })
  }`

const warm = { input: 100, cached: 4000, output: 5 }
const cold = { input: 4100, cached: 0, output: 5 }
const change = (what, usage) => ({ calls: [['change', { what }]], usage })

for (const host of HOSTS) {
  describe(`the flight recorder in dsh ${host.version}`, () => {
    const withConsumer = async (source) =>
      (await new Profile(host).add(source)).add(pluginPackage('consumer', CONSUMER))

    for (const [how, source] of [
      ['a tarball', TARBALL],
      ['a linked checkout', CHECKOUT],
    ]) {
      test(`from ${how}, a consumer reads the right records, with no content`, async () => {
        const moves = [
          { status: 500, text: MARKER },
          { text: MARKER, ...change(MARKER) },
          { status: 401, text: MARKER },
        ]
        const profile = await withConsumer(source)
        const run = await play(profile, { main: moves }, { prompt: MARKER })
        const flight = readJson(run.cwd, 'flight.json')
        const records = flight.records.toReversed()
        assert.deepEqual(
          records.map(({ step, attempt, outcome }) => [
            step,
            attempt,
            outcome.kind,
            outcome.failure?.status,
            'firstChunkMs' in outcome,
          ]),
          [
            [1, 1, 'threw', 500, false],
            [1, 2, 'finished', undefined, true],
            [2, 1, 'threw', 401, false],
          ],
        )
        assert.deepEqual(records[1].promptAssembly, records[0].promptAssembly)
        assert.ok(records[0].promptAssembly.variables.includes('planted') && records[0].request.systemCharacters > 100)
        assert.deepEqual(
          [
            flight.health.correlationMisses,
            flight.health.projectionFailures,
            flight.revision,
            flight.frozen,
            flight.notices > 0,
          ],
          [0, 0, 6, true, true],
        )
        const fromLog = (...words) =>
          inquest(['flight', '--home', profile.home, '--session', run.report.session.id, ...words]).stdout
        assert.match(fromLog('explain', records[2].id.slice(0, 6)), /^flight \w+: AUTH 401, the API key/)
        assert.doesNotMatch(
          [
            JSON.stringify([flight, run.report.requests]),
            fromLog(),
            fromLog('list'),
            fromLog('--format', 'json'),
          ].join(),
          new RegExp(MARKER),
        )
      })
    }

    test('each change gets its cache-miss cause, live and from the log', async () => {
      const moves = [
        change('nothing', warm),
        change('tools', warm),
        change('system', cold),
        change('model', cold),
        change('nothing', cold),
        { text: 'Done.', usage: cold },
      ]
      const run = await play(await withConsumer(TARBALL), { main: moves })
      const live = readJson(run.cwd, 'flight.json')
        .records.toReversed()
        .map((record) => record.cacheMiss)
      assert.deepEqual(
        live.map((miss) => miss && [miss.cause, miss.name]),
        [
          undefined,
          undefined,
          ['tools', 'late_tool'],
          ['system', 'late-section'],
          ['model', undefined],
          ['none', undefined],
        ],
      )
      assert.deepEqual(
        run.report.requests.map((request) => request.cache_miss),
        live.map((miss) => (miss ? { cause: miss.cause, tokens: 4100 } : null)),
      )
      assert.ok(run.report.signals.some((signal) => signal.id === 'cache-misses'))
    })

    test('compaction is the cause `history`, and its own request is no record', async () => {
      const moves = [
        { calls: [bash('seq 1 9000')], usage: warm },
        { calls: [bash('seq 2 9000')], usage: { ...warm, cached: 950_000 } },
        { text: 'Done.', usage: cold },
        { text: 'Done.', usage: cold },
      ]
      const run = await play(
        await withConsumer(TARBALL),
        { main: moves },
        { rows: [{ id: 'compaction-basic', config: { retainTokens: 100 } }] },
      )
      const { records, health } = readJson(run.cwd, 'flight.json')
      assert.deepEqual(
        [
          records.length,
          health.correlationMisses,
          records[0].cacheMiss?.cause,
          run.report.requests.at(-1).cache_miss?.cause,
        ],
        [3, 0, 'history', 'history'],
      )
    })
  })
}
