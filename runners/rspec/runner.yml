commands: [rspec]
type: test
flags:
  harmless: -b --backtrace --profile
  harmless_with_value: -f --format --seed --order -r --require
  names: -e --example
  narrows: --only-failures --next-failure
  narrows_with_value: -t --tag
  idle: -v --init
  synonyms: -t=--tag
output:
  summary:
    - '^(?<total>\d+) examples?, (?<failed>\d+) failures?(?:, (?<skipped>\d+) pending)?(?:, (?<bad>\d+ errors? occurred outside of examples))?$'
  failure:
    - '^rspec (?<file>\S+?)(?::\d+|\[[\d:]+\]) # (?<test>.+)$'
  other_failure:
    - '^An error occurred while loading \S+'
  when_failing:
    - 4 examples, 1 failure
