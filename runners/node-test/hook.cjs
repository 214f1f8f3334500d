// Listens to the stream that feeds Node's reporters. One more `--test-reporter` would clash with a script's own.
'use strict'
const { EventEmitter } = require('node:events')
const path = require('node:path')
const { Readable } = require('node:stream')
const { fileURLToPath } = require('node:url')
const { OUTSIDE_ANY_TEST, begin, hideFromTests, safely } = require('../any/preload.cjs')

/** @type {ReturnType<typeof begin>} */
let write
/** The first stream is the run's. A later one belongs to a test that calls `run()`. @type {unknown} */
let stream
/** The tests that have started, by their depth. @type {{ name: string, file: string }[]} */
const groups = []
/** @type {Set<string>} */
const filesWithTests = new Set()
let lastCancelled = ''
let hasFailure = false
let isComplete = false

/** @param {any} test */
function fileOf(test) {
  const file = test.entryFile ?? test.file ?? process.argv[1] ?? '.'
  return file.startsWith('file:') ? fileURLToPath(file) : file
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
    if (!hasFailed) return
    if (!filesWithTests.has(file)) return write?.('not_loaded', file)
    write?.('failed', file, OUTSIDE_ANY_TEST, message)
    if (error?.failureType !== 'hookFailed') write?.('stopped_early')
    return
  }
  filesWithTests.add(file)
  const wasCancelled = error?.failureType === 'cancelledByParent'
  if (test.details?.type === 'suite') {
    const isOwnFailure = hasFailed && !isSkipped && !wasCancelled && error?.failureType !== 'subtestsFailed'
    // The tests that a hook kept from running fail with it. If there are none, it is a row.
    const hasCancelledTests = lastCancelled.startsWith(`${file} > ${name} > `)
    if (isOwnFailure && !hasCancelledTests) write?.('failed', file, `${name} > ${OUTSIDE_ANY_TEST}`, message)
    return
  }
  if (wasCancelled && !isSkipped) lastCancelled = `${file} > ${name}`
  if (hasFailed && (test.expectFailure || !isSkipped)) write?.('failed', file, name, message)
  else write?.(isSkipped ? 'skipped' : 'passed', file, name)
}

function beginOnce() {
  write ??= begin((isRed) => {
    if (isRed && !isComplete && !hasFailure) write?.('stopped_early')
  })
}

/** @param {unknown} source @param {string} type @param {any} test */
function listen(source, type, test) {
  if (!stream) beginOnce()
  stream ??= source
  if (source !== stream) return
  if (type === 'test:start') groups[test.nesting] = { name: test.name, file: fileOf(test) }
  else if (type === 'test:pass' || type === 'test:fail') report(test, type === 'test:fail')
  else if (type === 'test:plan' && test.nesting === 0) isComplete = true
}

if (process.env.NODE_TEST_CONTEXT) {
  // The process above this one reports for it.
  hideFromTests()
} else {
  if (process.execArgv.includes('--test')) beginOnce()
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
}
