#!/usr/bin/env bash
# Records what real test runners and linters print, into __test__/fixtures/runners.
# A file is named <runner>.<case>.txt and holds stdout and stderr merged, then the exit code.
# Needs pytest, cargo, go, node, jest, vitest, mocha, tsc and eslint on PATH.
set -u
out="$(cd "$(dirname "$0")/.." && pwd)/__test__/fixtures/runners"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

project() { mkdir -p "$work/$1" && cd "$work/$1" || exit 1; }
# Stack frames and install paths say nothing about a summary, and would name this machine.
record() {
  local name=$1; shift
  { "$@" 2>&1; echo "exit $?"; } | sed -E "s#$work#/app#g; /^\s+at |node:internal|node_modules|/lib/python|^platform /d" > "$out/$name.txt"
}

project pytest
printf 'def test_a():\n    assert True\n' > test_good.py
printf 'def test_b():\n    assert 1 == 2\n' > test_bad.py
printf 'import missing_module\n' > test_broken.py
record pytest.passed pytest test_good.py
record pytest.passed-quiet pytest -q test_good.py
record pytest.passed-colour pytest --color=yes test_good.py
record pytest.failed pytest test_good.py test_bad.py
record pytest.failed-quiet pytest -q test_good.py test_bad.py
record pytest.failed-collection pytest test_broken.py
record pytest.empty pytest test_good.py -k nothing

project cargo
printf '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "2021"\n' > Cargo.toml
mkdir src
printf '#[test]\nfn good() {}\n#[test]\nfn bad() { assert_eq!(1, 2) }\n' > src/lib.rs
record cargo-test.passed cargo test good
record cargo-test.failed cargo test
record cargo-test.empty cargo test nothing
record cargo-build.passed cargo build
echo 'pub fn broken() -> u8 { "" }' > src/lib.rs
record cargo-test.failed-build cargo test
record cargo-build.failed cargo build

project go
printf 'module demo\ngo 1.21\n' > go.mod
mkdir bad good none
printf 'package bad\nimport "testing"\nfunc TestB(t *testing.T) { t.Fatal("no") }\n' > bad/a_test.go
printf 'package good\nimport "testing"\nfunc TestA(t *testing.T) {}\n' > good/a_test.go
echo 'package none' > none/a.go
record go.passed go test ./good ./none
record go.passed-verbose go test -v ./good
record go.failed go test ./...
record go.empty go test ./none
record go.empty-filter go test ./good -run Nothing
echo 'func broken( {' >> good/a_test.go
record go.failed-build go test ./good

project js
echo '{}' > package.json
echo "it('good', () => {})" > good.test.js
echo "it('bad', () => { throw new Error('no') })" > bad.test.js
echo "require('./missing')" > broken.test.js
for runner in jest 'vitest run --globals' mocha; do
  name=${runner%% *}
  record "$name.passed" $runner good.test.js
  record "$name.failed" $runner good.test.js bad.test.js
  record "$name.empty" $runner nothing.test.js
done
record jest.failed-suite jest good.test.js broken.test.js
record vitest.failed-suite vitest run --globals good.test.js broken.test.js
echo "it('late', () => { Promise.reject(new Error('late')) })" > late.test.js
record vitest.failed-unhandled vitest run --globals late.test.js

project node
mkdir empty
echo "require('node:test')('good', () => {})" > good.test.js
echo "require('node:test')('bad', () => { throw new Error('no') })" > bad.test.js
for reporter in tap spec; do
  record "node.passed-$reporter" node --test --test-reporter=$reporter good.test.js
  record "node.failed-$reporter" node --test --test-reporter=$reporter
done
cd empty && record node.empty node --test

project lint
echo 'const a: number = "x"' > bad.ts
record tsc.failed tsc --noEmit bad.ts
record tsc.failed-pretty tsc --noEmit --pretty bad.ts
echo "module.exports = [{ rules: { 'no-undef': 'error', 'no-unused-vars': 'warn' } }]" > eslint.config.js
echo 'missing()' > bad.js
echo 'const unused = 1' > warn.js
record eslint.failed eslint bad.js
record eslint.passed-warnings eslint warn.js
record eslint.failed-max-warnings eslint --max-warnings 0 warn.js
