commands: [deno test]
type: test
flags:
  harmless: -A --allow-* --unstable* --parallel --trace-leaks
  names: --filter
  excludes: --ignore
  narrows: --no-check
output:
  summary:
    - '^(?:ok|(?<bad>FAILED)) \| (?<passed>\d+) passed(?: \([^)]*\))? \| (?<failed>\d+) failed(?: \([^)]*\))?(?: \| (?<skipped>\d+) ignored)?'
  failure:
    - '^error: Test failed$'
  other_failure:
    - '^error: Type checking failed'
  names:
    - '^(?<test>\S.*) => (?<file>\S+?):\d+:\d+$'
    - '^(?<file>\S+) \(uncaught error\)$'
  no_tests:
    - '^error: No test modules found'
  when_failing:
    - FAILED | 2 passed | 1 failed (156ms)
