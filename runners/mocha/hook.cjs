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
    hasBailed ||= Boolean(runner.suite.bail())
    if (test.type === 'hook') failedHooks.push([test, error])
    else report('failed', test, error)
  }
}

/** The tests that a hook kept from running fail with it. If there are none, it is a row. @param {any} failed @param {any} error */
function reportHook(failed, error) {
  let hasFailedTest = false
  failed.parent?.eachTest?.((/** @type {any} */ test) => {
    if (ids.has(test)) return
    hasFailedTest ||= !test.isPending()
    report(test.isPending() ? 'skipped' : 'failed', test, error)
  })
  if (!hasFailedTest) report('failed', failed, error)
  // A parallel run's hooks have no tests with them.
  if (!failed.parent?.eachTest && !failed.title.startsWith('"after all"')) write?.('stopped_early')
}

/** @param {boolean} isRed Mocha may still turn red after this, if a test failed. */
function atExit(isRed) {
  // One file that does not load stops them all.
  if (isRed && !runner) write?.('not_loaded', process.cwd())
  else if (hasBailed || (isRed && !hasEnded)) write?.('stopped_early')
  for (const [failed, error] of failedHooks) {
    if (hasBailed) report('failed', failed, error)
    else reportHook(failed, error)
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
