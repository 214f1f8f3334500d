commands: [turbo]
launches: workspace_targets
flags:
  harmless: --force --continue --parallel --no-daemon
  harmless_with_value: --concurrency --output-logs --log-order --ui --cache
  packages: --filter -F --scope
  narrows: --affected --only
  idle: --graph
output:
  complains_within: 6
  prefix:
    - '^[\w@./-]+:(?:test|lint|build|type|check)[\w:-]*: '
  failure:
    - '^\W*ERROR\W+run failed'
    - '^Failed: +\S+#'
  no_tests:
    - 'No tasks were executed as part of this run'
  no_start:
    - 'Could not find task `(?<name>[^`]+)`'
