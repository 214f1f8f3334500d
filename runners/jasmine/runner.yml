commands: [jasmine]
languages: javascript typescript tsx svelte c rust
type: test
flags:
  harmless_with_value: --seed --random
  names: --filter
output:
  summary:
    - '^(?<total>\d+) specs?, (?<failed>\d+) failures?(?:, (?<skipped>\d+) pending specs?)?$'
  names:
    - '^\d+\) (?<test>.+)\n  Message:'
  no_tests:
    - '^No specs found$'
  when_failing:
    - 4 specs, 1 failure
