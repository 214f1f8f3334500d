// Listens to the stream that feeds Node's reporters. One more `--test-reporter` would clash with a script's own.
'use strict'
const { EventEmitter } = require('node:events')
const { readFileSync, readdirSync, rmSync, writeFileSync } = require('node:fs')
const path = require('node:path')
const { Readable } = require('node:stream')
const { fileURLToPath } = require('node:url')
const { OUTSIDE_ANY_TEST, begin, hideFromTests, safely } = require('../any/preload.cjs')

/** This process runs one file, and the one above it reports. */
const isOneFile = Boolean(process.env.NODE_TEST_CONTEXT)
/** @type {ReturnType<typeof begin>} */
let write
/** The first stream is the run's. A later one belongs to a test that calls `run()`. @type {unknown} */
let stream
/** The tests that have started, by their depth. @type {{ name: string, file: string }[]} */
const groups = []
/** @type {Set<string>} */
const filesWithTests = new Set()
/** With the error of each. @type {Map<string, any>} */
const failedFiles = new Map()
/** @type {[kind: 'passed' | 'failed' | 'skipped', file: string, name: string, message?: string][]} */
const rows = []
let lastCancelled = ''
let hasFailure = false
let isComplete = false

/** @param {any} test */
function fileOf(test) {
  const file = test.entryFile ?? test.file ?? process.argv[1] ?? '.'
  return file.startsWith('file:') ? fileURLToPath(file) : file
}

/** @param {(typeof rows)[number]} row */
function addRow(...row) {
  rows.push(row)
  write?.(...row)
}

/** @param {any} test @param {boolean} hasFailed */
function report(test, hasFailed) {
  const above = groups.slice(0, test.nesting)
  const file = above[0]?.file ?? fileOf(test)
  const error = test.details?.error
  const message = error?.cause?.message ?? error?.message
  const name = [...above.map((group) => group.name), test.name].join(' > ')
  const isSkipped = (test.skip ?? false) !== false || (test.todo ?? false) !== false || test.expectFailure
  hasFailure ||= hasFailed

  // Node reports a file as a test if it had none, or if it failed by itself.
  if (test.nesting === 0 && (path.resolve(test.name) === file || test.name === '<root>')) {
    if (hasFailed) failedFiles.set(file, error)
    return
  }
  filesWithTests.add(file)
  const wasCancelled = error?.failureType === 'cancelledByParent'
  if (test.details?.type === 'suite') {
    const isOwnFailure = hasFailed && !isSkipped && !wasCancelled && error?.failureType !== 'subtestsFailed'
    // The tests that a hook kept from running fail with it. If there are none, it is a row.
    const hasCancelledTests = lastCancelled.startsWith(`${file} > ${name} > `)
    if (isOwnFailure && !hasCancelledTests) addRow('failed', file, `${name} > ${OUTSIDE_ANY_TEST}`, message)
    return
  }
  if (wasCancelled && !isSkipped) lastCancelled = `${file} > ${name}`
  if (hasFailed && (test.expectFailure || !isSkipped)) addRow('failed', file, name, message)
  else addRow(isSkipped ? 'skipped' : 'passed', file, name)
}

/** A file's process that calls `process.exit` loses the results that it has not yet sent, so it leaves them here. */
const leftBehind = {
  folder: path.join(__dirname, '..', 'records'),
  prefix: (/** @type {number} */ parent) => `left-${parent}-`,
}

function leaveRowsBehind() {
  if (isComplete || rows.length === 0) return
  const file = path.join(leftBehind.folder, leftBehind.prefix(process.ppid) + process.pid)
  writeFileSync(file, JSON.stringify({ entry: process.argv[1], rows }))
}

function addRowsLeftBehind() {
  for (const name of readdirSync(leftBehind.folder).filter((one) => one.startsWith(leftBehind.prefix(process.pid)))) {
    const file = path.join(leftBehind.folder, name)
    /** @type {{ entry: string, rows: typeof rows }} */
    const left = JSON.parse(readFileSync(file, 'utf8'))
    rmSync(file)
    const files = new Set([left.entry, ...left.rows.map((row) => row[1])])
    const sentCount = rows.filter((row) => files.has(row[1])).length
    for (const row of left.rows.slice(sentCount)) write?.(...row)
    filesWithTests.add(left.entry)
  }
}

/** @param {boolean} isRed */
function finish(isRed) {
  safely(addRowsLeftBehind)
  for (const [file, error] of failedFiles) {
    if (filesWithTests.has(file)) {
      write?.('failed', file, OUTSIDE_ANY_TEST, error?.cause?.message ?? error?.message)
      if (error?.failureType !== 'hookFailed') write?.('stopped_early')
    } else write?.('not_loaded', file)
  }
  if (isRed && !isComplete && !hasFailure) write?.('stopped_early')
}

/** @param {unknown} source @param {string} type @param {any} test */
function listen(source, type, test) {
  if (!stream && !isOneFile) write ??= begin(finish)
  stream ??= source
  if (source !== stream) return
  if (type === 'test:start') groups[test.nesting] = { name: test.name, file: fileOf(test) }
  else if (type === 'test:pass' || type === 'test:fail') report(test, type === 'test:fail')
  else if (type === 'test:plan' && test.nesting === 0) isComplete = true
}

if (isOneFile) {
  hideFromTests()
  process.on('exit', () => safely(leaveRowsBehind))
} else if (process.execArgv.includes('--test')) {
  const { NODE_OPTIONS } = process.env
  write = begin(finish)
  const runsTestsItself = /test-isolation[= ]none/.test(`${process.execArgv.join(' ')} ${NODE_OPTIONS}`)
  if (NODE_OPTIONS && !runsTestsItself) process.env.NODE_OPTIONS = NODE_OPTIONS
}

Object.defineProperty(Readable.prototype, 'emit', {
  configurable: true,
  writable: true,
  /** @this {Readable} @param {string | symbol} type @param {unknown[]} values */
  value: function emit(type, ...values) {
    if (typeof type === 'string' && type.startsWith('test:') && this.constructor.name === 'TestsStream') {
      safely(() => listen(this, type, values[0]))
    }
    return EventEmitter.prototype.emit.call(this, type, ...values)
  },
})
