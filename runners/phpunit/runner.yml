commands: [phpunit, artisan test, pest, paratest]
type: test
flags:
  harmless: --testdox --stop-on-failure --parallel --display-*
  harmless_with_value: -c --configuration --colors --bootstrap
  names: --filter
  narrows_with_value: --testsuite --group --exclude-group
output:
  summary:
    - '^OK \((?<passed>\d+) tests?, \d+ assertions?\)$'
    - '^Tests: (?<total>\d+), Assertions: \d+(?:, (?:Errors: (?<failed_errors>\d+)|Failures: (?<failed>\d+)|Skipped: (?<skipped>\d+)|Incomplete: (?<skipped_incomplete>\d+)|[\w ]+: \d+))*\.$'
  failure:
    - '^(?:FAILURES|ERRORS)!$'
  problem:
    - '^PHP Fatal error: '
  names:
    - '^\d+\) (?<file>[\w\\]+)::(?<test>\w+)'
  no_tests:
    - '^No tests executed!$'
  when_failing:
    - "FAILURES!\nTests: 4, Assertions: 3, Failures: 1."
