like: dotnet-build
commands: [dotnet test]
type: test
compiles: first
flags:
  names: --filter
  idle: --list-tests -t
output:
  in_parts: true
  # In every language: the verdict, and then the failed, passed, skipped and total counts.
  summary:
    - '^\S.{0,30}(?:!|！) +(?:-|–|:) +\D{1,30}(?<failed>\d+)\D{2,30}(?<passed>\d+)\D{2,30}(?<skipped>\d+)\D{2,30}\d+\D.*\.dll\b.*$'
    - '^Test summary: total: \d+, failed: (?<failed>\d+), succeeded: (?<passed>\d+), skipped: (?<skipped>\d+)'
    - '^Total tests: (?<total>\d+)(?:\n +(?:Passed: (?<passed>\d+)|Failed: (?<failed>\d+)|Skipped: (?<skipped>\d+)))+'
  failure:
    - '^\[xUnit\.net [\d:.]+\] +(?<test>\S.*?) \[FAIL\]$'
    - '^Test Run Failed\.$'
  other_failure:
    - '^(?:Test Run Aborted|The active test run was aborted)'
  problem:
    - '^ *(?<file>\S.*?\.(?:cs|fs|vb))\(\d+,\d+(?:,\d+,\d+)?\): error [A-Z]+\d+: '
  names:
    - '^  (?:Failed|Com falha|Fehler|失败) (?<test>\S.*?) \[[^\]]*s\]$'
  no_tests:
    - '/TestAdapterPath:<' # The advice that follows that message in every language.
    - '^No test (?:matches the given testcase filter|is available in)'
  no_start:
    - '^MSBUILD : error MSB10(?:01|03|08|09|11): '
  when_failing:
    - 'Failed!  - Failed:     1, Passed:     2, Skipped:     1, Total:     4, Duration: 5 ms - §.dll (net8.0)'
