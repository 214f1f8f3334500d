commands: [black]
languages: python
type: lint
writes: true
flags:
  harmless: --diff
  harmless_with_value: --config -l --line-length -t --target-version
  excludes: --exclude --extend-exclude
  only_checks: --check
output:
  summary:
    - '^(?<failed>\d+) files? would be reformatted(?:, \d+ files? would [a-z ]+)*\.$'
    - '^(?:\d+ files? would be left unchanged, )?(?<failed>\d+) files? would fail to reformat\.$'
    - '^\d+ files? would be left unchanged\.$'
  failure:
    - '^would reformat (?<file>.+)$'
  no_tests:
    - '^No Python files are present to be formatted'
  unchanged:
    - '^\d+ files? left unchanged\.$'
  changed:
    - '^reformatted (?<file>.+)$'
    - '^\d+ files? reformatted'
