import assert from 'node:assert/strict'
import { test } from 'node:test'
import { say } from '../../js/guard.js'

test("an error's text is one line, and no command to a terminal or to GitHub's runner", (t) => {
  const write = t.mock.method(process.stderr, 'write', () => true)
  say('a\n::error::b\r  ::stop-commands::c ##[error]d #\u200b#\u200b[group] \u001b[2J [e]')
  write.mock.restore()
  assert.equal(
    write.mock.calls[0].arguments[0],
    'dsh-inquest: a ::error::b ::stop-commands::c ##\\[error]d #\u200b#\u200b\\[group] \ufffd[2J [e]\n',
  )
})
