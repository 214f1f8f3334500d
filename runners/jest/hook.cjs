// Adds this file to Jest's reporters once its settings are read. `--reporters` would replace the project's.
'use strict'
const { OUTSIDE_ANY_TEST, begin, onLoad, safely } = require('../any/preload.cjs')

/** @type {ReturnType<typeof begin>} */
let write
/** What has run of the files that have not ended, in case a test ends the process. @type {Map<string, any[]>} */
const unfinished = new Map()
let filesLeft = Infinity
let hasReporter = false

/** @param {any} test a file in one of Jest's projects */
const keyOf = (test) => `${test.context.config.displayName?.name ?? test.context.config.id}\0${test.path}`

/** @param {string} key @param {any[]} cases */
function writeCases(key, cases) {
  const [project, file] = key.split('\0')
  cases.forEach((one, index) => {
    const hasPassed = one.status === 'passed' && !one.failing
    const result = one.status === 'failed' ? 'failed' : hasPassed ? 'passed' : 'skipped'
    const message = one.failureMessages?.[0]?.replace(/\n +at .*/g, '')
    write?.(result, file, [...one.ancestorTitles, one.title].join(' › '), message, `${project} ${1e9 + index}`)
  })
}

/** @param {string} key @param {any} outcome */
function writeFile(key, outcome) {
  filesLeft--
  unfinished.delete(key)
  writeCases(key, outcome.testResults)
  const error = outcome.testExecError
  if (!error) return
  if (outcome.testResults.length > 0) write?.('failed', outcome.testFilePath, OUTSIDE_ANY_TEST, error.message)
  else if (/child process exceptions|jest worker process/i.test(error.message)) {
    write?.('failed', outcome.testFilePath, OUTSIDE_ANY_TEST, error.message)
    write?.('stopped_early')
  } else write?.('not_loaded', outcome.testFilePath)
}

module.exports = class Reporter {
  /** @param {any} all */
  onRunStart(all) {
    filesLeft = all.numTotalTestSuites
  }

  /** @param {any} test @param {any} one */
  onTestCaseResult(test, one) {
    safely(() => {
      const cases = unfinished.get(keyOf(test)) ?? []
      if (one.invocations > 1 && cases.some((earlier) => earlier.fullName === one.fullName)) {
        cases[cases.findLastIndex((earlier) => earlier.fullName === one.fullName)] = one
      } else cases.push(one)
      unfinished.set(keyOf(test), cases)
    })
  }

  /** @param {any} test @param {any} outcome */
  onTestResult(test, outcome) {
    safely(() => writeFile(keyOf(test), outcome))
  }

  onRunComplete() {}

  getLastError() {}
}

/** @param {any} read Jest's settings */
function withReporter(read) {
  const settings = read.globalConfig
  if (hasReporter || settings.listTests || settings.watch || settings.watchAll) return read
  if (process.argv.some((word) => /^--(showConfig|show-config|clearCache|clear-cache)$/.test(word))) return read
  hasReporter = true
  write = begin((isRed) => {
    for (const [key, cases] of unfinished) writeCases(key, cases)
    if (isRed && filesLeft > 0) write?.('stopped_early')
  })
  if (!write) return read
  const reporters = [...(settings.reporters ?? [['default', {}]]), [__filename, {}]]
  // What failed in the user's last run must not choose the tests of ours.
  return { ...read, globalConfig: Object.freeze({ ...settings, reporters, onlyFailures: false }) }
}

// `jest --onlyFailures` goes by what this stores.
onLoad(/@jest[\\/]test-sequencer[\\/]build[\\/]index\.js$/, ({ exports }) => {
  const { cacheResults } = exports.default.prototype
  exports.default.prototype.cacheResults = function (/** @type {unknown[]} */ ...values) {
    if (!write) cacheResults.apply(this, values)
  }
})

onLoad(/[\\/]jest-config[\\/]build[\\/]index\.js$/, (loaded) => {
  const { readConfigs } = loaded.exports
  loaded.exports.readConfigs = (/** @type {unknown[]} */ ...values) => {
    const read = readConfigs(...values)
    return read?.then ? read.then(withReporter) : read
  }
})
