# JavaScript and TypeScript. Install these npm packages in one folder and put its node_modules/.bin
# on PATH: jest vitest mocha ava jasmine @playwright/test typescript eslint @biomejs/biome oxlint
# prettier vite next react react-dom webpack webpack-cli bun deno

# Nothing is fetched, and the user's npm settings add no warnings.
npm_offline() {
  export npm_config_userconfig=/dev/null npm_config_update_notifier=false npm_config_offline=true
  export npm_config_cache=$scratch/npm
}

# js_project <program>: borrows the node_modules that holds the program.
js_project() {
  needs node "$1"
  npm_offline
  write package.json '{ "name": "demo", "version": "1.0.0", "private": true }'
  ln -s "$(dirname "$(dirname "$(command -v "$1")")")" node_modules
}

# The next three read $header (each file's first line), $it, $skip and $suffix,
# and $body and $import where the default does not fit.
js_tests() {
  write "test/good.$suffix" "$header" "$it('adds', ${body:-() => {\}})" "$skip('divides', () => {})"
  write "test/more.$suffix" "$header" "$it('multiplies', ${body:-() => {\}})" "$@"
}
js_break() { js_tests "$it('subtracts', () => { throw new Error('got 1, want 0') })"; }

# js_cases <command> [suffix of the cases' names]
js_cases() {
  local run=$1 variant=${2:+-$2}
  rm -rf test
  mkdir test
  record "empty$variant" "$NO_TESTS" "$run"
  write "test/good.$suffix" "$header" "$skip('divides', () => {})"
  record "empty-skipped$variant" "$ALL_SKIPPED" "$run"
  js_tests
  record "passed$variant" "$PASSED" "$run"
  write "test/broken.$suffix" "${import:-require}('./missing.js')"
  record "failed-import$variant" "$(fault_in "test/broken.$suffix")" "$run"
  rm "test/broken.$suffix"
  js_break
  record "failed$variant" "$(one_failed subtracts)" "$run"
}

# js_variant <name> <command>. Several tools print less when AI_AGENT or AGENT is set.
js_variant() {
  js_tests
  record "passed-$1" "$PASSED" "$2"
  js_break
  record "failed-$1" "$(one_failed subtracts)" "$2"
}

tool_jest() {
  js_project jest
  local header='' it=it skip=it.skip suffix=test.js
  js_cases 'npx jest'
  js_variant verbose 'npx jest --verbose'
  js_variant agent 'AI_AGENT=1 npx jest'
  js_variant colour 'npx jest --colors'
  record usage '{}' 'npx jest --no-such-flag'
  record empty-allowed "$NO_TESTS" 'npx jest nothing --passWithNoTests'
  record empty-filter '{"passed":0,"failed":0}' 'npx jest -t nothing'
  js_tests "describe('calc', () => { it('subtracts', () => { expect(2 - 1).toBe(0) }) })"
  record failed-nested "$(one_failed subtracts)" 'npx jest'
  js_tests "setTimeout(() => console.log('late'), 900)"
  record failed-late-log "$PASSED" 'npx jest --runInBand'
  write calc.js 'exports.unused = () => {' '  return 1' '}'
  js_tests "require('../calc')"
  record passed-coverage "$PASSED" 'npx jest --coverage'
  write jest.config.js 'module.exports = { coverageThreshold: { global: { lines: 100 } } }'
  record failed-coverage "$PASSED" 'npx jest --coverage'
}

# Also @vitest/coverage-v8.
tool_vitest() {
  js_project vitest
  local header="import { describe, expect, it } from 'vitest'" it=it skip=it.skip suffix=test.js import='await import'
  js_cases 'npx vitest run'
  js_variant verbose 'npx vitest run --reporter verbose'
  js_variant dot 'npx vitest run --reporter dot'
  js_variant agent 'AI_AGENT=1 npx vitest run'
  js_variant plain 'NO_COLOR=1 npx vitest run'
  record usage '{}' 'npx vitest run --no-such-flag'
  record empty-allowed "$NO_TESTS" 'npx vitest run nothing --passWithNoTests'
  record empty-filter '{"passed":0,"failed":0}' 'npx vitest run -t nothing'
  js_tests "describe('calc', () => { it('subtracts', () => { expect(2 - 1).toBe(0) }) })"
  record failed-nested "$(one_failed subtracts)" 'npx vitest run'
  js_tests "Promise.reject(new Error('late'))"
  record failed-unhandled "$PASSED" 'npx vitest run'
  write calc.js 'export const unused = () => {' '  return 1' '}'
  js_tests "import '../calc.js'"
  record passed-coverage "$PASSED" 'npx vitest run --coverage'
  record failed-coverage "$PASSED" 'npx vitest run --coverage --coverage.thresholds.lines 100'
}

tool_mocha() {
  js_project mocha
  local header='' it=it skip=it.skip suffix=test.js
  js_cases 'npx mocha'
  js_variant dot 'npx mocha --reporter dot'
  record usage '{}' 'npx mocha --reporter'
  record empty-filter "$NO_TESTS" 'npx mocha --grep nothing'
  js_tests "describe('calc', () => { it('subtracts', () => { throw new Error('got 1, want 0') }) })"
  record failed-nested "$(one_failed subtracts)" 'npx mocha'
  js_tests
  record passed-unknown-flag "$PASSED" 'npx mocha --no-such-flag'
}

# Comes with Node.js.
tool_node-test() {
  needs node
  local header="const { describe, it } = require('node:test')" it=it skip=it.skip suffix=test.js
  js_cases 'node --test'
  js_cases 'node --test --test-reporter=tap' tap
  js_variant spec 'node --test --test-reporter=spec'
  js_variant dot 'node --test --test-reporter=dot'
  record usage '{}' 'node --test --no-such-flag'
  record usage-missing '{}' 'node --test nothing.js'
  js_tests "describe('calc', () => { it('subtracts', () => { throw new Error('got 1, want 0') }) })"
  record failed-nested "$(one_failed subtracts)" 'node --test'
  record failed-nested-tap "$(one_failed subtracts)" 'node --test --test-reporter=tap'
}

tool_bun-test() {
  needs bun
  local header="import { describe, it } from 'bun:test'" it=it skip=it.skip suffix=test.js
  js_cases 'bun test'
  js_variant agent 'AGENT=1 bun test'
  record usage '{}' 'bun test --timeout=never'
  record empty-filter '{"passed":0,"failed":0}' 'bun test -t nothing'
  js_tests "describe('calc', () => { it('subtracts', () => { throw new Error('got 1, want 0') }) })"
  record failed-nested "$(one_failed subtracts)" 'bun test'
  js_tests
  record passed-unknown-flag "$PASSED" 'bun test --no-such-flag'
}

tool_ava() {
  js_project ava
  local header="import test from 'ava'" it=test skip=test.skip suffix=test.mjs import='await import' body='(t) => t.pass()'
  js_cases 'npx ava'
  record usage '{}' 'npx ava --no-such-flag'
}

tool_jasmine() {
  js_project jasmine
  local header='' it=it skip=xit suffix=spec.js body='() => { expect(1).toBe(1) }'
  write spec/support/jasmine.json '{ "spec_dir": "test", "spec_files": ["*.spec.js"] }'
  js_cases 'npx jasmine'
  record usage '{}' 'npx jasmine --no-such-flag'
}

tool_playwright() {
  js_project playwright
  local header="const { test } = require('@playwright/test')" it=test skip=test.skip suffix=spec.js
  js_cases 'npx playwright test'
  js_variant line 'npx playwright test --reporter=line'
  js_variant dot 'npx playwright test --reporter=dot'
  record usage '{}' 'npx playwright test --no-such-flag'
  js_tests "test('subtracts', ({}, info) => { if (!info.retry) throw new Error('not yet') })"
  record passed-flaky '{"failed":0,"skipped":1}' 'npx playwright test --retries=1'
}

deno_project() {
  needs deno
  export DENO_NO_UPDATE_CHECK=1 DENO_DIR=$scratch/deno
  write deno.json '{}'
}

tool_deno-test() {
  deno_project
  local header='' it=Deno.test skip=Deno.test.ignore suffix=test.ts import='await import'
  js_cases 'deno test'
  js_variant plain 'NO_COLOR=1 deno test'
  record usage '{}' 'deno test --no-such-flag'
  record empty-filter '{"passed":0,"failed":0}' 'deno test --filter nothing'
  js_tests "export const a: number = 'x'"
  record failed-build "$(fault_in test/more.test.ts)" 'deno test'
}

tool_deno-lint() {
  deno_project
  write good.ts 'export const a = 1;'
  record passed '{}' 'deno lint'
  record usage '{}' 'deno lint --no-such-flag'
  write bad.ts 'debugger;'
  record failed "$(fault_in bad.ts)" 'deno lint'
}

tool_deno-check() {
  deno_project
  write good.ts 'export const a = 1;'
  record passed '{}' 'deno check .'
  record passed-cached '{}' 'deno check .'
  record usage '{}' 'deno check --no-such-flag'
  write bad.ts 'export const a: number = "x";'
  record failed "$(fault_in bad.ts)" 'deno check .'
}

# tsc5, if on PATH, is the tsc of TypeScript 5.
tool_tsc() {
  js_project tsc
  tsc_cases 'npx tsc' ''
  use_as tsc tsc5 && tsc_cases tsc -v5
}

tsc_cases() {
  local run=$1 variant=$2
  rm -rf src out
  write tsconfig.json '{ "compilerOptions": { "outDir": "out", "rootDir": "src", "types": [] }, "include": ["src"] }'
  record "empty$variant" '{}' "$run --noEmit"
  write src/good.ts 'export const a = 1'
  record "passed$variant" '{}' "$run --noEmit"
  record "passed-build$variant" '{}' "$run -b --verbose"
  record "usage$variant" '{}' "$run --no-such-flag"
  write src/bad.ts 'export const a: number = "x"'
  record "failed$variant" "$(fault_in src/bad.ts)" "$run --noEmit"
  record "failed-pretty$variant" "$(fault_in src/bad.ts)" "$run --noEmit --pretty"
  record "failed-build$variant" "$(fault_in src/bad.ts)" "$run -b"
  rm tsconfig.json
  record "usage-no-project$variant" '{}' "$run --noEmit"
}

tool_eslint() {
  js_project eslint
  write src/good.js 'export const a = 1'
  record usage-no-config '{}' 'npx eslint src'
  write eslint.config.mjs "export default [{ rules: { 'no-undef': 'error', 'no-unused-vars': 'warn', 'prefer-const': 'error' } }]"
  record passed '{}' 'npx eslint src'
  record unchanged '{}' 'npx eslint --fix src'
  record usage '{}' 'npx eslint --no-such-flag src'
  record usage-missing '{}' 'npx eslint nothing'
  write src/bad.js 'const unused = 1'
  record passed-warnings '{}' 'npx eslint src'
  record failed-max-warnings "$(fault_in src/bad.js)" 'npx eslint --max-warnings 0 src'
  write src/bad.js 'missing()'
  record failed "$(fault_in src/bad.js)" 'npx eslint src'
  record failed-fix "$(fault_in src/bad.js)" 'npx eslint --fix src'
  write src/bad.js 'let a = 1' 'export default a'
  record failed-fixable "$(fault_in src/bad.js)" 'npx eslint src'
  record changed '{}' 'npx eslint --fix src'
  write src/bad.js 'function broken( {'
  record failed-syntax "$(fault_in src/bad.js)" 'npx eslint src'
}

tool_biome() {
  js_project biome
  write src/good.js 'export const a = 1;'
  record passed '{}' 'npx biome check src'
  record passed-lint '{}' 'npx biome lint src'
  record unchanged '{}' 'npx biome check --write src'
  record empty '{}' 'npx biome check nothing'
  record usage '{}' 'npx biome check --no-such-flag src'
  write src/bad.js 'const unused = 1;'
  record passed-warnings '{}' 'npx biome lint src'
  record failed-warnings "$(fault_in src/bad.js)" 'npx biome lint --error-on-warnings src'
  write src/bad.js 'debugger;'
  record failed "$(fault_in src/bad.js)" 'npx biome check src'
  record failed-lint "$(fault_in src/bad.js)" 'npx biome lint src'
  record failed-write "$(fault_in src/bad.js)" 'npx biome check --write src'
  write src/bad.js 'export const a=1'
  record failed-format "$(fault_in src/bad.js)" 'npx biome format src'
  record changed '{}' 'npx biome check --write src'
  write src/bad.js 'export const a=1'
  record changed-format '{}' 'npx biome format --write src'
}

tool_oxlint() {
  js_project oxlint
  write src/good.js 'export const a = 1'
  record passed '{}' 'npx oxlint src'
  record passed-agent '{}' 'AI_AGENT=1 npx oxlint src'
  record empty '{}' 'npx oxlint nothing'
  record usage '{}' 'npx oxlint --no-such-flag src'
  write src/bad.js 'debugger'
  record passed-warnings '{}' 'npx oxlint src'
  record failed-warnings "$(fault_in src/bad.js)" 'npx oxlint --deny-warnings src'
  record failed-max-warnings "$(fault_in src/bad.js)" 'npx oxlint --max-warnings 0 src'
  record failed "$(fault_in src/bad.js)" 'npx oxlint -D correctness src'
  record failed-agent "$(fault_in src/bad.js)" 'AI_AGENT=1 npx oxlint -D correctness src'
}

tool_prettier() {
  js_project prettier
  write src/good.js 'export const a = 1;'
  record passed '{}' 'npx prettier --check src'
  record unchanged '{}' 'npx prettier --write src'
  record usage '{}' 'npx prettier --trailing-comma never --check src'
  record usage-missing '{}' 'npx prettier --check nothing'
  record passed-unknown-flag '{}' 'npx prettier --no-such-flag --check src'
  write src/bad.js 'export const a=1'
  record failed "$(fault_in src/bad.js)" 'npx prettier --check src'
  record failed-list "$(fault_in src/bad.js)" 'npx prettier -l src'
  record changed '{}' 'npx prettier --write src'
  write src/bad.js 'function broken( {'
  record failed-syntax "$(fault_in src/bad.js)" 'npx prettier --check src'
  record failed-syntax-write "$(fault_in src/bad.js)" 'npx prettier --write src'
}

# bundler_cases <command>
bundler_cases() {
  write src/index.js 'console.log(1)'
  record passed '{}' "$1"
  record usage '{}' "$1 --no-such-flag"
  write src/index.js 'function broken( {'
  record failed "$(fault_in src/index.js)" "$1"
  write src/index.js "import './missing.js'"
  record failed-import "$(fault_in src/index.js)" "$1"
}

tool_vite() {
  js_project vite
  write index.html '<script type="module" src="/src/index.js"></script>'
  bundler_cases 'npx vite build'
}

tool_webpack() {
  js_project webpack
  bundler_cases 'npx webpack --mode production'
  write src/index.js 'console.log(1)'
  record passed-warnings '{}' 'npx webpack'
}

# Also @types/react and @types/node.
tool_next() {
  js_project next
  export NEXT_TELEMETRY_DISABLED=1
  # Turbopack follows no link out of the project.
  local modules
  modules=$(readlink node_modules)
  rm node_modules
  cp -al "$modules" node_modules 2> /dev/null || cp -a "$modules" .
  write app/layout.js 'export default function Layout({ children }) { return <html><body>{children}</body></html> }'
  write app/page.js 'export default function Page() { return <p>Hello</p> }'
  record passed '{}' 'npx next build'
  record usage '{}' 'npx next build --no-such-flag'
  write app/page.js 'export default function Page( {'
  record failed "$(fault_in app/page.js)" 'npx next build'
  write app/page.js 'export default function Page() { throw new Error("no") }'
  record failed-prerender '{}' 'npx next build'
  rm app/page.js
  write app/page.tsx 'const a: number = "x"' 'export default function Page() { return <p>{a}</p> }'
  record failed-types "$(fault_in app/page.tsx)" 'npx next build'
}
