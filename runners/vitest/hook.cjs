// Reads Vitest's own state when it leaves. `--reporter` would replace the reporters of the project's settings.
'use strict'
const fs = require('node:fs')
const Module = require('node:module')
const path = require('node:path')
const { pathToFileURL } = require('node:url')
const { OUTSIDE_ANY_TEST, begin, hideFromTests, safely } = require('../any/preload.cjs')

/** @type {ReturnType<typeof begin>} */
let write
/** @type {any} */
let vitest
/** A failed hook marks its tests as skipped, just as `test.skip` does. */
const meantToRun = new WeakSet()

/** @param {any} task @returns {any[]} */
const testsIn = (task) => (task.tasks ? task.tasks.flatMap(testsIn) : [task])

/** @param {any} task */
const errorOf = (task) => (task.result?.state === 'fail' ? task.result.errors?.at(-1) : undefined)

/** @param {any} test */
const wasKeptFromRunning = (test) =>
  (test.mode === 'run' || meantToRun.has(test)) &&
  test.result?.startTime === undefined &&
  !['pass', 'fail'].includes(test.result?.state)

/** @param {any} file @param {boolean} hasBailed @returns {boolean} whether every test had its turn */
function writeFile(file, hasBailed) {
  let count = 0
  let isWhole = true
  /** @param {any} task @param {string[]} names @param {any} hookError */
  const visit = (task, names, hookError) => {
    const error = errorOf(task)
    const id = `${file.projectName ?? ''} ${1e9 + count++}`
    if (task.tasks) {
      // The tests that a hook kept from running fail with it. If there are none, it is a row.
      if (error && !testsIn(task).some(wasKeptFromRunning))
        write?.('failed', file.filepath, [...names, OUTSIDE_ANY_TEST].join(' > '), error.message, id)
      for (const child of task.tasks) visit(child, [...names, child.name], error ?? hookError)
      return
    }
    const [name, state] = [names.join(' > '), task.result?.state]
    const isSwitchedOff = task.mode === 'skip' || task.mode === 'todo'
    if (state === 'pass') write?.(task.fails ? 'skipped' : 'passed', file.filepath, name, '', id)
    else if (state === 'fail') write?.('failed', file.filepath, name, error?.message, id)
    else if (hookError && wasKeptFromRunning(task)) write?.('failed', file.filepath, name, hookError.message, id)
    // After a bail, what had no turn is marked as skipped too.
    else if (!hasBailed && (isSwitchedOff || state === 'skip')) write?.('skipped', file.filepath, name, '', id)
    else isWhole = false
  }
  if (errorOf(file) && testsIn(file).length === 0) write?.('not_loaded', file.filepath)
  else visit(file, [], undefined)
  return isWhole && (file.result !== undefined || file.mode === 'skip')
}

/** @param {boolean} isRed */
function writeAll(isRed) {
  /** @type {any[]} */
  const files = vitest.state.getFiles()
  const failureCount = files.flatMap(testsIn).filter(errorOf).length
  const hasBailed = vitest.config.bail > 0 && failureCount >= vitest.config.bail
  const isWhole = files.map((file) => writeFile(file, hasBailed)).every(Boolean)
  const [unhandled] = vitest.state.getUnhandledErrors()
  if (isRed && unhandled) write?.('failed', process.cwd(), OUTSIDE_ANY_TEST, unhandled.message)
  if (isRed && (hasBailed || !isWhole || files.length === 0)) write?.('stopped_early')
}

/** @param {any} state */
function noteWhatIsMeantToRun(state) {
  const { updateTasks } = state
  state.updateTasks = (/** @type {[string][]} */ updates) => {
    safely(() => {
      for (const [id] of updates) if (state.idMap.get(id)?.mode === 'run') meantToRun.add(state.idMap.get(id))
    })
    return updateTasks.call(state, updates)
  }
}

/** @param {any} prototype @param {string} method @param {(self: any) => any} vitestOf */
function catchInstance(prototype, method, vitestOf) {
  const original = prototype[method]
  prototype[method] = function (/** @type {unknown[]} */ ...values) {
    safely(() => {
      if (vitest) return
      vitest = vitestOf(this)
      write = begin(writeAll)
      noteWhatIsMeantToRun(vitest.state)
    })
    return original.apply(this, values)
  }
}

/** The class is in a chunk with a hash in its name. Before version 3 only the sequencer leads to it. @param {string} home */
async function hook(home) {
  const load = (/** @type {string[]} */ ...parts) => import(pathToFileURL(path.join(home, 'dist', ...parts)).href)
  const api = await load('node.js')
  const hasChunks = fs.existsSync(path.join(home, 'dist', 'chunks'))
  const chunks = hasChunks ? fs.readdirSync(path.join(home, 'dist', 'chunks')) : []
  const modules = await Promise.all(
    chunks.filter((name) => /^cli-api\..*js$/.test(name)).map((name) => load('chunks', name)),
  )
  const main = [api, ...modules]
    .flatMap(Object.values)
    .find((value) => value?.name === 'Vitest' && value.prototype?.start)
  if (main) catchInstance(main.prototype, 'start', (self) => self)
  else catchInstance(api.BaseSequencer.prototype, 'sort', (self) => self.ctx)
}

const script = process.argv[1] && fs.existsSync(process.argv[1]) ? fs.realpathSync(process.argv[1]) : ''
if (path.basename(script) === 'vitest.mjs' && !['list', 'bench', 'init'].includes(process.argv[2])) {
  hideFromTests()
  const { runMain } = Module
  Module.runMain = (...values) => {
    // Out of the promise, so that an error of Vitest's is thrown as it would have been.
    const run = () => process.nextTick(runMain, ...values)
    hook(path.dirname(script)).then(run, run)
  }
}
