commands: [prettier]
type: lint
flags:
  harmless: --cache -u --ignore-unknown
  harmless_with_value: --config --ignore-path --log-level --plugin
  fixes: --write -w
  only_checks: --check -c --list-different -l
output:
  summary:
    - '^All matched files use Prettier code style!$'
    - '^\[warn\] (?<bad>Code style issues found)'
    - '^(?<bad>Error occurred when checking code style)'
  names:
    - '^\[(?:warn|error)\] (?<file>\S+\.\w+)(?::.*)?$'
  no_start:
    - '^\[error\] (?:No files matching the pattern were found|Invalid --)'
  unchanged:
    - '^\S.* \d+ms \(unchanged\)$'
  changed:
    - '^(?<file>\S+\.\w+) \d+ms$'
  when_failing:
    - '[warn] Code style issues found in the above file. Run Prettier with --write to fix.'
  lists_changes: true
