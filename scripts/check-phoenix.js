// Exports a run twice to a real OTLP receiver on loopback, and checks what it gives back.
// Needs `phoenix` on PATH: pip install arize-phoenix==20.26.1 opentelemetry-exporter-otlp==1.45.0

import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratch } from './lib/dsh.js'
import { CHECKOUT, run } from './lib/run.js'
import { until } from './lib/web.js'

const URL = 'http://127.0.0.1:16006'
const rows = readFileSync(join(CHECKOUT, 'examples/session.jsonl'), 'utf8')
const asSubagent = rows.replace(
  '"id":"session-root01"',
  '"id":"kid","origin":"subagent","parentSession":"session-root01"',
)
const home = scratch({
  'sessions/--a--/session-root01/session.v4.jsonl': rows,
  'sessions/--a--/kid/session.v4.jsonl': asSubagent,
})
/** @param {string[]} words */
const inquest = (...words) =>
  run(process.execPath, [join(CHECKOUT, 'js/bin.js'), ...words, '--home', home], { stdio: ['ignore', 'pipe', 2] })

const env = {
  PHOENIX_HOST: '127.0.0.1',
  PHOENIX_PORT: '16006',
  PHOENIX_GRPC_PORT: '16007',
  PHOENIX_WORKING_DIR: scratch(),
  PHOENIX_TELEMETRY_ENABLED: 'false',
  PHOENIX_ALLOW_EXTERNAL_RESOURCES: 'false',
}
const phoenix = spawn('phoenix', ['serve'], { stdio: ['ignore', 'ignore', 2], env: { ...process.env, ...env } })
try {
  await until('Phoenix', () =>
    fetch(`${URL}/healthz`).then(
      (response) => response.ok,
      () => false,
    ),
  )
  const sent = JSON.parse(inquest('render', 'session-root01', '--format', 'otlp')).resourceSpans[0].scopeSpans[0].spans
  for (const _ of [1, 2]) inquest('export', 'session-root01', '--endpoint', URL)
  const stored = async () =>
    /** @type {{ data?: any[] }} */ (await (await fetch(`${URL}/v1/projects/default/spans?limit=1000`)).json()).data ??
    []
  await until('the spans', async () => (await stored()).length >= sent.length)
  const spans = await stored()
  assert.deepEqual(
    spans.map((span) => `${span.name} ${span.context.span_id} ${span.parent_id ?? ''}`).sort(),
    sent.map((/** @type {any} */ span) => `${span.name} ${span.spanId} ${span.parentSpanId}`).sort(),
  )
  /** @param {string} bucket */
  const sum = (bucket) =>
    spans.reduce((total, span) => total + (span.attributes[`gen_ai.usage.${bucket}_tokens`] ?? 0), 0)
  const { tokens } = JSON.parse(inquest('render', 'session-root01')).totals
  assert.deepEqual(
    [sum('input'), sum('cache_read.input'), sum('output')],
    [tokens.input + tokens.cache_read, tokens.cache_read, tokens.output],
  )
  console.log(
    `Phoenix has the ${spans.length} spans once each, in the right tree, with ${sum('input')} input and ${sum('output')} output tokens.`,
  )
} finally {
  phoenix.kill('SIGKILL')
}
