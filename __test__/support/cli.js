import { spawnSync } from 'node:child_process'
import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT } from '../../scripts/lib/run.js'

export const BIN = join(CHECKOUT, 'js/bin.js')

export function inquest(words, options = {}) {
  const env = { ...process.env, LC_ALL: 'en_US.UTF-8', LANGUAGE: '', ...options.env }
  return spawnSync(process.execPath, [BIN, ...words], { encoding: 'utf8', maxBuffer: 1 << 30, ...options, env })
}

export const readJson = (...parts) => JSON.parse(readFileSync(join(...parts), 'utf8'))
export const lines = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
export const logsUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /\.jsonl(\.zstd)?$/.test(name))
    .map((name) => join(folder, name))
export const gatesOf = (report) => [...new Set(report.verdict.findings.map((finding) => finding.gate))].sort()
