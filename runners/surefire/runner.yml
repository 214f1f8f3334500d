# What Maven's tests print. Its samples are Maven's.
type: test
operands: modules
output:
  in_parts: true
  summary:
    - '^(?:\[\w+\] )?Tests run: (?<total>\d+), Failures: (?<failed>\d+), Errors: (?<failed_errors>\d+), Skipped: (?<skipped>\d+)(?:, Flakes: \d+)?$'
  failure:
    - '^\[ERROR\] (?<test>\w+)\((?<file>[\w.$]+)\) +Time elapsed: .*<<< '
    - '^\[ERROR\] (?<file>[\w.$]+)\.(?<test>[^\s.]+) +(?:-- )?Time elapsed: .*<<< '
  when_failing:
    - '[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 1'
