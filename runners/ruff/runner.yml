commands: [ruff check, ruff]
languages: python
type: lint
flags:
  harmless: --unsafe-fixes --show-fixes --no-fix --statistics --preview
  harmless_with_value: --config --output-format
  excludes: --exclude --extend-exclude
  ignores_failures: --exit-zero
  narrows_with_value: --select --ignore
  demands_with_value: --extend-select
  idle: rule config linter clean server analyze version help --diff
  fixes: --fix
output:
  summary:
    - '^All checks passed!$'
    - '^Found (?<failed>\d+) errors?\.$'
    - '^Found \d+ errors? \(\d+ fixed, (?<failed>\d+) remaining\)\.$'
  problem:
    - '^(?<file>\S+\.(?:pyi?|ipynb)):\d+:\d+: (?:[A-Z]+\d+|SyntaxError|invalid-syntax)'
    - '^ *--> (?<file>\S+\.(?:pyi?|ipynb)):\d+:\d+$'
  no_tests:
    - '^warning: No Python files found'
  unchanged:
    - '^All checks passed!$'
    - '^Found \d+ errors?\.$'
  changed:
    - '^Found \d+ errors? \(\d+ fixed'
  when_failing:
    - Found 1 error.
