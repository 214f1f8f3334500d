commands: [mocha]
languages: javascript typescript tsx svelte c rust
type: test
flags:
  harmless: -b -p --exit --parallel --full-trace --check-leaks
  harmless_with_value: -r --require -R --reporter -t --timeout -s --slow --extension -j --jobs
  names: -g -f --grep --fgrep
  excludes: --ignore --exclude
  narrows: -i --invert
  demands: --recursive
  demands_with_value: --config
  idle: init
output:
  summary:
    - '^  (?<passed>\d+) passing \(\w+\)(?:\n  (?<skipped>\d+) pending)?(?:\n  (?<failed>\d+) failing)?$'
  failure:
    - '^  [1-9]\d* failing$'
  other_failure:
    - '^ ?Exception during run: '
  names:
    - '^  \d+\) (?:.*\n {7,})*?(?<test>\S.*):\n     \S'
  no_tests:
    - '^Error: No test files found'
  no_start:
    - '^Error: Not enough arguments following'
  when_failing:
    - '  1 failing'
