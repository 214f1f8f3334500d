commands: [ctest]
type: test
flags:
  harmless: -V -VV --output-on-failure --progress --stop-on-failure --schedule-random
  harmless_with_value: -j --parallel --timeout --preset -C --build-config
  names: -R --tests-regex
  narrows: --rerun-failed
  narrows_with_value: -E -L -LE -I --exclude-regex --label-regex
  folder: --test-dir
  idle: -N --show-only
  synonyms: --exclude-regex=-E --label-regex=-L
output:
  summary:
    - '^\d+% tests passed(?:, (?<failed>\d+) tests? failed)? out of (?<total>\d+)$'
  tally:
    - '^ *\d+/\d+ Test +#\d+: \S+ \.*(?: +(?<passed>Passed)|\*\*\*(?<skipped>Skipped|Not Run \(Disabled\))|\*\*\*(?<failed>\w+))'
  failure:
    - '^The following tests FAILED:$'
    - '^Errors while running CTest$'
  names:
    - '^\t *\d+ - (?<test>.+) \((?:Failed|Timeout|SEGFAULT|Not Run|Subprocess aborted|Child aborted)\)'
  no_tests:
    - '^No tests were found!!!$'
  no_start:
    - '^CMake Error: .* given invalid value'
  when_failing:
    - 75% tests passed, 1 tests failed out of 4
