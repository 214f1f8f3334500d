commands: [pyright, basedpyright]
languages: python
type: typecheck
flags:
  harmless_with_value: --pythonversion --pythonpath --venvpath
  demands_with_value: -p --project
  demands: --warnings
  denies_warnings: --warnings
  synonyms: --project=-p
output:
  summary:
    - '^(?<failed>\d+) errors?, (?<warnings>\d+) warnings?, \d+ (?:information|note)s? ?$'
  failure:
    - '^  (?<file>\S+\.pyi?):\d+:\d+ - error: '
  when_failing:
    - 1 error, 0 warnings, 0 informations
