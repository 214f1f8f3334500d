commands: [unittest, unittest discover, nosetests, nose2]
languages: python c rust
type: test
operands: modules
flags:
  harmless: -b -f -c --buffer --locals --catch
  harmless_with_value: -t --top-level-directory --durations
  names: -k
  paths: -s --start-directory
  narrows_with_value: -p --pattern
  synonyms: --pattern=-p
output:
  summary:
    - '^Ran (?<total>\d+) tests? in [\d.]+s\n\n?(?:OK|FAILED|NO TESTS RAN)(?: \((?:(?:failures=(?<failed>\d+)|errors=(?<failed_errors>\d+)|skipped=(?<skipped>\d+)|SKIP=(?<skipped_nose>\d+)|expected failures=(?<skipped_expected>\d+)|unexpected successes=(?<failed_unexpected>\d+))(?:, )?)+\))?$'
  failure:
    - '^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (?<file>[\w.]+) \(unittest\.loader\._FailedTest[\w.]*\)'
    - '^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (?<test>\w+) \((?<file>\w+(?:\.\w+)+)\)'
    - '^FAILED \((?:failures|errors|skipped)=\d+.*\)$'
  no_such_test:
    - '^ModuleNotFoundError: No module named ''(?<file>[\w.]+)''$'
    - '^ERROR: (?<test>\w+) \(unittest\.loader\._FailedTest[\w.]*\)\n-+\nAttributeError: '
  when_failing:
    - FAILED (failures=1)
    - FAILED (errors=1)
