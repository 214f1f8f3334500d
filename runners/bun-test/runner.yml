commands: [bun test]
languages: javascript typescript tsx svelte c rust
type: test
operands: path_filters
flags:
  updates_snapshots: -u --update-snapshots
  harmless: --only-failures --pass-with-no-tests --dots
  harmless_with_value: --timeout --bail --preload --reporter --reporter-outfile --rerun-each --env-file --concurrency --max-concurrency
  names: -t --test-name-pattern
  narrows: --only
  thresholds: --coverage
output:
  summary:
    - '^ *(?<passed>\d+) pass\n(?: *(?<skipped>\d+) skip\n)?(?: *(?<skipped_todo>\d+) todo\n)?(?: *\d+ filtered out\n)? *(?<failed>\d+) fail$'
    - '^ *(?<failed>\d+) fail\n(?:.*\n){0,3}Ran (?<total>\d+) tests? across '
  failure:
    - '^\(fail\) (?<test>.+?)(?: \[[\d.]+m?s\])?$'
    - '^ +[1-9]\d* fail$'
  other_failure:
    - '^# Unhandled error between tests$'
    - '^ +[1-9]\d* errors?\n(?:.*\n){0,2}Ran \d+ tests? across '
  names:
    - '^(?<heading>\S+[._](?:test|spec)\.[cm]?[jt]sx?):$'
    - '^\d+ tests? failed:(?<heading>)$'
  no_tests:
    - '^No tests found!$'
    - '^error: regex ".*" matched 0 tests'
    - '^The following filters did not match any test files'
  no_start:
    - '^error: Invalid --'
  when_failing:
    - "(fail) §\n 1 fail"
  problem:
    - '^ *✗ (?<test>.+) \[[\d.]+m?s\]$'
