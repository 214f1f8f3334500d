commands: [rails test]
type: test
flags:
  harmless: -b -f
  harmless_with_value: -s --seed
  names: -n --name
output:
  summary:
    - '^(?<total>\d+) (?:runs|tests), \d+ assertions, (?<failed>\d+) failures, (?<failed_errors>\d+) errors, (?<skipped>\d+) skips$'
  names:
    - '^(?: +\d+\) )?(?:Failure|Error):\n(?<test>\S+#[^\s:]+)(?::| \[(?<file>\S+?):\d+\]:)$'
  when_failing:
    - 4 runs, 3 assertions, 1 failures, 0 errors, 0 skips
