commands: [mix test]
type: test
flags:
  harmless: --trace --cover
  harmless_with_value: --seed --max-failures
  narrows: --failed --stale
  narrows_with_value: --only --exclude
  demands_with_value: --include
output:
  summary:
    - '^(?:(?<total_doctests>\d+) doctests?, )?(?:(?<total_properties>\d+) propert\w+, )?(?<total>\d+) tests?, (?<failed>\d+) failures?(?:, (?:(?<skipped>\d+) skipped|(?<skipped_excluded>\d+) excluded|(?<failed_invalid>\d+) invalid))*$'
  failure:
    - '^== Compilation error in file (?<file>\S+) ==$'
  names:
    - '^ +\d+\) (?:doc)?test (?<test>.+) \([\w.]+\)\n +(?<file>\S+?):\d+$'
  no_tests:
    - '^There are no tests to run$'
  no_start:
    - '^\*\* \(Mix\) Could not invoke task '
  when_failing:
    - 4 tests, 1 failure
