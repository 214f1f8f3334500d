# The words after a script's name go to a runner that we cannot see, most likely one of JavaScript's.
commands: [npm]
launches: scripts
flags:
  harmless: >-
    --if-present --run --runInBand -i --watch --watchAll --no-watch --passWithNoTests --forceExit --detectOpenHandles --noEmit
    --pretty --cache --no-bail --stream --parallel --sequential -A --foreground-scripts --force --headed --unsafe
    --no-watchman --no-watchAll --no-file-parallelism --no-audit --no-fund --no-update-notifier
  harmless_with_value: >-
    --reporter --reporters --maxWorkers --workers --timeout --testTimeout --loglevel --mode --env --ext --format --pool
    --require --retries --bail --coverageReporters --workspace-concurrency
  names: -t -g --grep --fgrep --testNamePattern --test-name-pattern
  paths: --testPathPattern --testPathPatterns --runTestsByPath
  excludes: --testPathIgnorePatterns --exclude
  packages: -w --workspace --filter -F
  narrows: -o --onlyChanged --changed --onlyFailures --findRelatedTests --test-only
  narrows_with_value: --project --selectProjects --shard --changedSince --grep-invert
  demands_with_value: -c --config --max-warnings
  all_packages: -r --recursive --workspaces -ws
  idle: --listTests --showConfig --clearCache
  fixes: --fix --write
  updates_snapshots: -u --updateSnapshot --update --update-snapshots --test-update-snapshots
  keeps_snapshots: --ci
  quiet: -s --silent
  thresholds: --coverage
  synonyms: -c=--config
output:
  failure:
    - '^npm (?:ERR!|error) (?:Lifecycle script|code ELIFECYCLE|Test failed|command failed|Failed at the )'
  no_tests:
    - '^Error: no test specified'
  no_start:
    - 'Missing script: "?(?<name>[^"\s]+)'
    - '^npm (?:ERR!|error) code EBAD(?:DEV)?ENGINES?$'
    - 'Could not read package\.json'
    - '^npm (?:ERR!|error) No workspaces found'
