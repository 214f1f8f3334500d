// Loaded into every Node process of a run, down to the first test runner. It starts each runner's `hook.cjs`.
// src/roll_call/records.rs has the format of what they write.
'use strict'
const fs = require('node:fs')
const Module = require('node:module')
const path = require('node:path')

const MARK = '.inquest-roll-'
const scratch = path.dirname(__dirname)
// Node's runner sets this for the process of each file, where any other runner is a test's.
let hasBegun = Boolean(process.env.NODE_TEST_CONTEXT)

/** A fault of ours must not change the run. @param {() => void} work */
function safely(work) {
  try {
    work()
  } catch {
    // The roll then lacks what this would have added.
  }
}

/** @param {string} name @param {(value: string) => string} without */
function removeFrom(name, without) {
  const value = process.env[name]
  if (!value?.includes(MARK)) return
  if (without(value)) process.env[name] = without(value)
  else delete process.env[name]
}

/** A runner that the tests start must not answer the roll call. */
function hideFromTests() {
  removeFrom('NODE_OPTIONS', (value) =>
    value.replace(/ ?--require[ =]("[^"]*\.inquest-roll-[^"]*"|\S*\.inquest-roll-\S*)/g, ''),
  )
  for (const name of ['PATH', 'PYTHONPATH']) {
    removeFrom(name, (value) =>
      value
        .split(path.delimiter)
        .filter((folder) => !folder.includes(MARK))
        .join(path.delimiter),
    )
  }
}

function claimRecords() {
  for (let number = 0; ; number++) {
    try {
      return fs.openSync(path.join(scratch, 'records', String(number)), 'ax')
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EEXIST') return undefined
    }
  }
}

/**
 * @typedef {'passed' | 'failed' | 'skipped' | 'not_loaded' | 'stopped_early' | 'began' | 'ended'} Kind
 * @typedef {(kind: Kind, suite?: string, name?: string, message?: unknown, id?: string) => void} Write
 */

/**
 * Begins this process's records, unless a runner has done so already.
 * @param {(isRed: boolean) => void} atExit writes what is left
 * @returns {Write | undefined}
 */
function begin(atExit) {
  if (hasBegun) return undefined
  hasBegun = true
  hideFromTests()
  const file = claimRecords()
  if (file === undefined) return undefined
  // Tests that share this process may mock `fs`.
  const { writeSync } = fs
  /** @type {Write} */
  const write = (kind, suite = '', name = '', message = '', id = '') =>
    safely(() => {
      const fields = [kind, suite, name, id, kind === 'failed' ? String(message).slice(0, 4000) : '']
      writeSync(file, `${fields.map((field) => field.replace(/[\t\r]/g, ' ').replace(/\n/g, '\x1f')).join('\t')}\n`)
    })
  write('began')
  process.on('exit', (status) => {
    safely(() => {
      atExit(Number(process.exitCode ?? status) !== 0 || status !== 0)
      write('ended')
    })
  })
  return write
}

/** @type {[RegExp, (module: Module) => void][]} */
const listeners = []

/** @param {RegExp} pattern of a CommonJS module's file @param {(module: Module) => void} listener */
function onLoad(pattern, listener) {
  listeners.push([pattern, listener])
}

/** Yarn puts a `node` of its own before the shim that makes up for a script's NODE_OPTIONS. @param {string} shims */
function keepFirstOnPath(shims) {
  const prototype = /** @type {any} */ (require('node:child_process').ChildProcess.prototype)
  const { spawn } = prototype
  prototype.spawn = function (/** @type {{ envPairs: string[] }} */ options) {
    safely(() => {
      const index = options.envPairs.findIndex((pair) => pair.startsWith('PATH='))
      const folders = options.envPairs[index].slice('PATH='.length).split(path.delimiter)
      if (!folders.includes(shims)) return
      options.envPairs[index] = `PATH=${[shims, ...folders.filter((folder) => folder !== shims)].join(path.delimiter)}`
    })
    return spawn.call(this, options)
  }
}

function start() {
  // A shim takes itself off PATH, and the scripts that this process runs need it again.
  const shims = path.join(scratch, 'bin')
  if (process.env.PATH && !process.env.PATH.includes(MARK)) process.env.PATH = shims + path.delimiter + process.env.PATH
  if (/yarn/.test(process.argv[1] ?? '')) keepFirstOnPath(shims)

  const prototype = /** @type {any} */ (Module.prototype)
  const { load } = prototype
  prototype.load = function (/** @type {string} */ file, /** @type {unknown[]} */ ...more) {
    const result = load.call(this, file, ...more)
    for (const [pattern, listener] of listeners) if (pattern.test(file)) safely(() => listener(this))
    return result
  }
  for (const runner of fs.readdirSync(scratch)) {
    const hook = path.join(scratch, runner, 'hook.cjs')
    if (fs.existsSync(hook)) safely(() => require(hook))
  }
}

module.exports = { OUTSIDE_ANY_TEST: '(outside any test)', begin, hideFromTests, onLoad, safely }
const isNode = !process.versions.deno && !process.versions.bun
if (isNode && require('node:worker_threads').isMainThread) safely(start)
