like: npm
commands: [jest, react-scripts test]
languages: javascript typescript tsx svelte c rust
type: test
launches: null
operands: path_filters
flags:
  harmless: >-
    -i -b --runInBand --watch --watchAll --passWithNoTests --forceExit --detectOpenHandles --cache --json --expand
    --noStackTrace --logHeapUsage --collectCoverage --watchman --no-watchman --useStderr --workerThreads --randomize
    --showSeed --testLocationInResults --no-watchAll
  harmless_with_value: >-
    -w --maxWorkers --reporters --testTimeout --env --bail --coverageReporters --coverageDirectory --collectCoverageFrom
    --outputFile --seed --cacheDirectory --maxConcurrency --workerIdleMemoryLimit --coverageProvider --openHandlesTimeout
  packages: ''
  idle: -v --init --listTests --showConfig --clearCache
output:
  summary_lead: 1
  summary:
    - '^Tests: +(?:(?:(?<failed>\d+) failed|(?<skipped>\d+) skipped|(?<skipped_todo>\d+) todo|(?<passed>\d+) passed), )*(?<total>\d+) total$'
  failure:
    - '^Test Suites: +[1-9]\d* failed'
  other_failure:
    - '^Jest: .*(?:threshold|[Cc]overage data)'
    # Each sets the exit code, and leaves the summary green.
    - '^ *● +Cannot log after tests are done'
    - '^ReferenceError: You are trying to .* (?:after (?:the Jest environment|it) has been torn down|outside of the scope of the test code)'
  problem:
    - '^ ?FAIL +(?:[\w-]+ +)?(?<heading>\S+\.[cm]?[jt]sx?)(?: \([\d.]+ m?s\))?$'
  names:
    - '^  ● (?<problem>Test suite failed to run)$'
    - '^  ● (?<test>\S.*)\n\n {4}(?:[^c ]|c[^o]|co[^n]|con[^s])'
  updated_snapshots:
    - '^Snapshots: .*\d updated'
    - '^ › \d+ snapshots? updated'
  no_tests:
    - '^No tests found(?:, exiting with code|$)'
  no_start:
    - '^● (?:Unrecognized CLI Parameter|Validation Error)'
    - "^Error: Can't find a root directory while resolving a config file path"
    - '^Option "testPathPattern" was replaced'
  when_failing:
    - "FAIL §.test.js\nTest Suites: 1 failed, «1 passed, »2 total"
