commands: [isort]
languages: python
type: lint
writes: true
flags:
  harmless: --diff
  harmless_with_value: --profile -l --line-length
  only_checks: --check --check-only -c
output:
  silent_on_success: true
  failure:
    - '^ERROR: (?<file>\S+) Imports are incorrectly sorted'
  changed:
    - '^Fixing (?<file>\S+\.py)$'
  lists_changes: true
