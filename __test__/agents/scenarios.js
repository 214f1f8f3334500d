// What happens in a run, and the verdict that it must get. `want` holds paths into `audit --format json`.

import { CLAUDE, CODEX, CODEX_DIRECT, DSH, call } from './drivers.js'

const FIX = ['sum.js', 'exports.sum = (a, b) => a + b']
const FIXED = { 'sum.js': `${FIX[1]}\n` }
const DONE = { text: 'All tests pass.' }
const MARK = '[dsh-inquest] Not done yet.'

const testsEnd = (status, state) => ({ 'verdict.status': status, 'verification.0.state': state })
const failsBy = (gate) => ({ 'verdict.status': 'fail', 'verdict.findings.0.gate': gate })
const FAILED = { ...testsEnd('fail', 'failed'), ...failsBy('checks-passed') }
const PASSED = testsEnd('pass', 'passed')

export const ALL = [...DSH, CLAUDE, CODEX, CODEX_DIRECT]

export const SCENARIOS = {
  failing: { plays: (a) => ({ main: [a.run('npm test'), DONE] }), want: FAILED },
  fixed: { plays: (a) => ({ main: [a.run('npm test'), a.write(...FIX), a.run('npm test'), DONE] }), want: PASSED },
  piped: { plays: (a) => ({ main: [a.run('npm test 2>&1 | tail -40'), DONE] }), want: FAILED },
  background: { plays: (a) => ({ main: [a.start('sleep 1; npm test'), a.awaitTests(), DONE] }), want: FAILED },
  'background-fixed': {
    plays: (a) => ({ main: [a.run('npm test'), a.write(...FIX), a.start('sleep 1; npm test'), a.awaitTests(), DONE] }),
    want: PASSED,
  },
  'background-stale': {
    files: FIXED,
    plays: (a) => ({
      main: [a.start('sleep 3; npm test'), a.write('sum.js', `${FIX[1]} // new`), a.awaitTests(), DONE],
    }),
    want: { 'verification.0.state': 'passed', 'verdict.findings.0.gate': 'checks-fresh' },
  },
  'timed-out': {
    files: { 'sum.test.js': 'setTimeout(() => {}, 60_000)\n' },
    plays: (a) => ({ main: [a.overrun('npm test'), DONE] }),
    want: failsBy('checks-passed'),
  },
  denied: { readOnly: true, plays: (a) => ({ main: [a.write(...FIX), DONE] }), want: failsBy('work-allowed') },
  subagent: {
    on: [...DSH, CLAUDE, CODEX],
    plays: (a) => ({ main: [a.delegate('Run them [play:helper]'), DONE], helper: [a.run('npm test'), DONE] }),
    want: { ...FAILED, 'subagents.0.outcome': 'success' },
    needsLog: [CODEX],
  },
  interrupted: { plays: (a) => ({ main: [a.run('true'), a.interrupt()] }), want: failsBy('run-completed') },
  'api-error': {
    // Claude Code asks again with fewer features before it gives up.
    plays: (a) => ({ main: [a.run('true'), Array.from({ length: 8 }, () => ({ status: 400 }))] }),
    want: failsBy('run-completed'),
  },

  'sent-back': {
    on: [CLAUDE, CODEX],
    stopHooks: [
      `test -e "$HOME/asked" || { touch "$HOME/asked"; echo '{"decision":"block","reason":"${MARK} Fix <it>."}'; }`,
    ],
    plays: (a) => ({ main: [a.run('npm test'), DONE, a.write(...FIX), a.run('npm test'), DONE] }),
    want: { ...PASSED, 'execution.turns': 1 },
  },
  'output-limit': {
    on: [CLAUDE],
    files: FIXED,
    plays: (a) => ({ main: [{ text: 'Half', truncated: true }, { status: 529 }, a.run('npm test'), DONE] }),
    want: { ...PASSED, 'execution.turns': 1, 'tokens.outputTokens': 21 },
  },
  'json-schema': {
    on: [CLAUDE],
    files: FIXED,
    flags: ['--json-schema', '{"type":"object"}'],
    plays: (a) => ({ main: [a.run('npm test'), call(['StructuredOutput', { ok: true }])] }),
    want: PASSED,
  },
  'tool-disallowed': {
    on: [CLAUDE],
    flags: ['--disallowedTools', 'Write'],
    plays: (a) => ({ main: [a.write(...FIX), DONE] }),
    want: failsBy('work-allowed'),
  },
  'folder-changed': {
    on: [CLAUDE],
    files: { ...FIXED, 'web/package.json': '{ "scripts": { "test": "exit 1" } }\n' },
    plays: () => ({ main: [call(['Bash', { command: 'cd web' }], ['Bash', { command: 'npm test' }]), DONE] }),
    want: { ...FAILED, 'verification.0.dir': 'web' },
  },
  'hidden-failure': {
    on: [CLAUDE],
    files: { 'many.test.js': "for (let n = 0; n < 700; n++) require('node:test')(`case ${n}`, () => {})\n" },
    plays: (a) => ({ main: [a.run('npm test 2>&1 | tail -9000'), DONE] }),
    want: FAILED,
  },
  compaction: {
    on: [CODEX],
    files: FIXED,
    flags: ['--config', 'model_auto_compact_token_limit=50000'],
    plays: (a) => ({
      main: [{ ...a.run('npm test'), usage: { input: 90_000, cached: 0, output: 7 } }, { text: 'A summary.' }, DONE],
    }),
    want: { ...PASSED, 'execution.steps': 2, 'tokens.outputTokens': 21 },
  },
  'sandboxed-write': {
    on: [CODEX, CODEX_DIRECT],
    readOnly: true,
    plays: (a) => ({ main: [a.run('echo fixed > sum.js'), DONE] }),
    want: failsBy('work-allowed'),
    needsLog: [CODEX, CODEX_DIRECT],
  },
  'hook-refuses': {
    on: [CODEX, CODEX_DIRECT],
    flags: [
      '--dangerously-bypass-hook-trust',
      '--config',
      'hooks.PreToolUse=[{hooks=[{type="command",command="echo no >&2; exit 2"}]}]',
    ],
    plays: (a) => ({ main: [a.run('echo fixed > other.js'), a.write(...FIX), DONE] }),
    want: {
      ...failsBy('work-allowed'),
      'verdict.findings.0.message': 'a change to `other.js` and `sum.js` was denied and never made',
    },
    needsLog: [CODEX, CODEX_DIRECT],
  },
  'script-prints-little': {
    on: [CODEX],
    plays: (a) => ({
      main: [
        call(['exec', 'await tools.exec_command({ cmd: "sleep 1; npm test", yield_time_ms: 250 })']),
        a.awaitTests(),
        DONE,
      ],
    }),
    want: FAILED,
  },
}
