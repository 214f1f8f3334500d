like: jest
commands: [vitest, vitest run]
flags:
  harmless: >-
    --run --watch --no-watch --passWithNoTests --globals --dom --no-file-parallelism --no-isolate --coverage.*
    --hideSkippedTests --poolOptions.* --fileParallelism --isolate --logHeapUsage --disableConsoleIntercept --sequence.*
  harmless_with_value: >-
    --reporter --maxWorkers --testTimeout --bail --pool --mode --environment --retry --outputFile --minWorkers --hookTimeout
    --configLoader --maxConcurrency
  folder: --root -r
  all_packages: ''
  idle: -v init list bench
output:
  summary_lead: 1
  summary:
    - '^ +Tests  (?:(?:(?:(?<failed>\d+) failed|(?<passed>\d+) passed|(?<skipped>\d+) skipped|(?<skipped_todo>\d+) todo|(?<passed_expected>\d+) expected fail)(?: \| )?)+ \(\d+\)|(?<empty>no tests))$'
  failure:
    - '^ *Test Files  [1-9]\d* failed'
    - '^ FAIL  (?:\|?[\w@/-]+\|? +)?(?<file>\S+\.[cm]?[jt]sx?)(?: > (?<test>.+)| \[ .*)$'
  other_failure:
    - '^ +(?:Type )?Errors  [1-9]\d* (?:error|failed)'
    - '^ERROR: Coverage for '
  updated_snapshots:
    - '^ +(?:Snapshots +)?\d+ updated'
  no_tests:
    - '^No test files found, '
  no_start:
    - '^CACError: Unknown option '
  when_failing:
    - " FAIL  §.test.js > §\n Test Files  1 failed« | 1 passed» (2)"
