commands: [mypy, dmypy run]
languages: python
type: typecheck
flags:
  harmless: --pretty --show-error-codes --no-error-summary --no-incremental --install-types --non-interactive
  harmless_with_value: --config-file --python-version --cache-dir
  excludes: --exclude
  narrows_with_value: -p -m
  demands: --strict
output:
  summary:
    - '^Success: no issues found in \d+ source files?$'
    - '^Found (?<failed>\d+) errors? in \d+ files? \((?:checked|errors prevented)'
  failure:
    - '^(?<file>\S+\.pyi?):\d+(?::\d+)?: error: '
  no_tests:
    - '^There are no \.py\[i\] files'
  no_start:
    - "^mypy: can't read file "
  when_failing:
    - "§.py:1: error: §\nFound 1 error in 1 file (checked 2 source files)"
