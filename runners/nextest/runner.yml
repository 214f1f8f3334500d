like: cargo-test
commands: [cargo nextest run, cargo nextest r, cargo llvm-cov nextest]
includes: [cargo-build, cargo-check, cargo-test]
output:
  summary:
    - '^ +Summary \[ *[\d.]+s\] [\d/]+ tests? run: (?<passed>\d+) passed(?: \([^)]*\))?(?:, (?:(?<failed>\d+) failed(?: \([^)]*\))?|(?<failed_exec>\d+) exec failed|(?<failed_slow>\d+) timed out|(?<skipped>\d+) skipped))*'
  failure:
    - '^error: test run failed$'
  other_failure:
    - '^error: could not compile '
  problem:
    - '^error(?:\[E\d+\])?: .*\n +--> (?<file>\S+\.rs):\d+'
    - '^ +(?:FAIL|SIG[A-Z]+|TIMEOUT) \[ *[\d.]+s\] (?:\([ \d/]+\) )?\S+ (?<test>\S+)$'
  names:
    # A try that is not the last has no number in its brackets.
    - '^ +TRY \d+ (?:FAIL|SIG[A-Z]+|TMT) \[ *[\d.]+s\] (?:\([ \d/]+\) )?[^\s(]\S* (?<test>\S+)$'
  stopped_early:
    - 'tests? (?:was|were) not run due to test failure'
  no_start:
    - '^error: could not find `Cargo\.toml`'
    - '^error: no such command: '
  when_failing:
    - '     Summary [   0.016s] 3 tests run: 2 passed, 1 failed, 1 skipped'
