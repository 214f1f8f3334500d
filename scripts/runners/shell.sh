# Shell and Perl. Debian has bats and shellcheck; perl has prove.

tool_bats() {
  needs bats
  tests() {
    write test/good.bats '@test "adds" {' '  true' '}' '@test "divides" {' '  skip' '}'
    write test/more.bats '@test "multiplies" {' '  true' '}' "$@"
  }
  mkdir test
  record empty "$NO_TESTS" 'bats test'
  tests
  record passed "$PASSED" 'bats test'
  record passed-pretty "$PASSED" 'bats --pretty test'
  record empty-skipped "$ALL_SKIPPED" 'bats -f divides test'
  record usage '{}' 'bats --no-such-flag test'
  tests '@test "subtracts" {' '  [ 1 -eq 0 ]' '}'
  record failed "$(one_failed subtracts)" 'bats test'
  record failed-pretty "$(one_failed subtracts)" 'bats --pretty test'
  tests 'load missing'
  record failed-import '{}' 'bats test'
}

tool_prove() {
  needs prove
  tests() {
    write t/good.t 'use Test::More;' "ok(1, 'adds');" "SKIP: { skip 'later', 1 }" 'done_testing;'
    write t/more.t 'use Test::More;' "ok(1, 'multiplies');" "$@" 'done_testing;'
  }
  mkdir t
  record empty "$NO_TESTS" 'prove t'
  write t/good.t "use Test::More skip_all => 'later';"
  record empty-skipped '{"passed":0,"failed":0}' 'prove t'
  tests
  record passed "$PASSED" 'prove t'
  record passed-verbose "$PASSED" 'prove -v t'
  record usage '{}' 'prove --no-such-flag t'
  tests "is(2 - 1, 0, 'subtracts');"
  record failed "$(one_failed subtracts)" 'prove t'
  record failed-verbose "$(one_failed subtracts)" 'prove -v t'
  tests 'use Missing;'
  record failed-import "$(fault_in t/more.t)" 'prove t'
}

tool_shellcheck() {
  needs shellcheck
  write good.sh '#!/bin/sh' 'echo "$1"'
  record passed '{}' 'shellcheck good.sh'
  record usage '{}' 'shellcheck --no-such-flag good.sh'
  write bad.sh '#!/bin/sh' 'echo $1'
  record failed "$(fault_in bad.sh)" 'shellcheck good.sh bad.sh'
  record failed-gcc "$(fault_in bad.sh)" 'shellcheck -f gcc good.sh bad.sh'
}
