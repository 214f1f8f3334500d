commands: [oxlint]
languages: javascript typescript tsx svelte
type: lint
flags:
  harmless_with_value: -c --config -W -f --format
  narrows_with_value: -A
  demands: --deny-warnings
  demands_with_value: -D --max-warnings
  fixes: --fix
  denies_warnings: --deny-warnings
output:
  summary:
    - '^Found (?<warnings>\d+) warnings? and (?<failed>\d+) errors?\.$'
  other_failure:
    - '^Exceeded maximum number of warnings'
  names:
    - '^ +(?:,-|╭─)\[(?<file>\S+?):\d+:\d+\]$'
  no_tests:
    - '^No files found to lint'
  problem:
    - '^(?<file>\S+?):\d+:\d+: error \S+\('
