commands: [pre-commit run, prek run]
type: lint
launches: others
flags:
  harmless: --show-diff-on-failure
  harmless_with_value: --hook-stage -c
  demands: -a --all-files
  narrows_with_value: --files
  synonyms: -a=--all-files
output:
  failure:
    - '^\S.*\.\.\.\.+Failed$'
  names:
    - '^(?<file>\S+\.\w+):\d+:\d+: '
