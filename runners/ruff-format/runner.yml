commands: [ruff format]
languages: python
type: lint
writes: true
flags:
  harmless_with_value: --config --line-length
  excludes: --exclude
  only_checks: --check --diff
output:
  summary:
    - '^(?<failed>\d+) files? would be reformatted(?:, \d+ files? already formatted)?$'
    - '^\d+ files? already formatted$'
  names:
    - '^Would reformat: (?<file>.+)$'
    - '^ *--> (?<file>\S+\.pyi?):\d+:\d+$'
  no_tests:
    - '^warning: No Python files found'
  unchanged:
    - '^\d+ files? left unchanged$'
  changed:
    - '^\d+ files? reformatted'
