// Listens to Mocha's runner. Mocha takes only one reporter, and that is the project's.
'use strict'
const { EventEmitter } = require('node:events')
const { OUTSIDE_ANY_TEST, begin, onLoad, safely } = require('../any/preload.cjs')

/** @type {ReturnType<typeof begin>} */
let write
/** The first is the run's. A later one belongs to a test. @type {any} */
let runner
let hasEnded = false
let hasBailed = false
/** An id for each test that has a result, since a test can fail after it passed. @type {Map<unknown, string>} */
const ids = new Map()
/** @type {[any, any][]} */
const failedHooks = []

/** @param {'passed' | 'failed' | 'skipped'} result @param {any} test @param {any} [error] */
function report(result, test, error) {
  const original = test.retriedTest?.() ?? test
  if (!ids.has(original)) ids.set(original, String(1e9 + ids.size))
  const file = test.file ?? test.parent?.file ?? process.cwd()
  // A hook's title names the test that came next, which differs with what else runs.
  const titles = test.type === 'hook' ? [...test.titlePath().slice(0, -1), OUTSIDE_ANY_TEST] : test.titlePath()
  write?.(result, file, titles.join(' > '), error?.message, ids.get(original))
}

/** @param {string} type @param {any} test @param {any} error */
function listen(type, test, error) {
  if (type === 'pass') report('passed', test)
  else if (type === 'pending') report('skipped', test)
  else if (type === 'end') hasEnded = true
  else if (type === 'fail') {
    report('failed', test, error)
    hasBailed ||= Boolean(runner.suite.bail())
    if (test.type === 'hook') failedHooks.push([test, error])
  }
}

/** @param {boolean} isRed */
function atExit(isRed) {
  if (!isRed) return
  // One file that does not load stops them all.
  if (!runner) return write?.('not_loaded', process.cwd())
  if (hasBailed || !hasEnded) return write?.('stopped_early')
  for (const [hook, error] of failedHooks) {
    // A parallel run's hooks have no tests with them.
    if (!hook.parent?.eachTest) write?.('stopped_early')
    hook.parent?.eachTest?.((/** @type {any} */ test) => {
      if (!ids.has(test)) report(test.isPending() ? 'skipped' : 'failed', test, error)
    })
  }
}

/** @param {any} Mocha */
function hook(Mocha) {
  for (const method of ['loadFiles', 'loadFilesAsync', 'run']) {
    const original = Mocha.prototype[method]
    if (!original) continue
    Mocha.prototype[method] = function (/** @type {unknown[]} */ ...values) {
      safely(() => (write ??= begin(atExit)))
      return original.apply(this, values)
    }
  }
  Mocha.Runner.prototype.emit = function (/** @type {string} */ type, /** @type {any[]} */ ...values) {
    runner ??= this
    if (runner === this) safely(() => listen(type, values[0], values[1]))
    return EventEmitter.prototype.emit.call(this, type, ...values)
  }
}

onLoad(/[\\/]mocha[\\/]lib[\\/]mocha\.c?js$/, (loaded) => hook(loaded.exports))
