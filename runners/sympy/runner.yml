type: test
started_by: sympy.test
output:
  summary:
    - '^=* ?tests finished: (?:(?:(?<passed>\d+) passed|(?<failed>\d+) failed|(?<skipped>\d+) skipped|(?<skipped_expected>\d+) expected to fail|(?<passed_unexpected>\d+) expected to fail but passed|(?<failed_exceptions>\d+) exceptions)(?:,\s+)?)+in [\d.]+ seconds ?=*$'
  failure:
    - '^DO \*NOT\* COMMIT!$'
  names:
    - '^_* ?(?<file>[^\s:]+\.py)::?(?<test>test_\w+) ?_*$'
