commands: [biome check, biome ci]
type: lint
includes: [biome-lint, biome-format]
flags:
  harmless: --unsafe --no-errors-on-unmatched
  harmless_with_value: --max-diagnostics --reporter --config-path --colors --diagnostic-level
  narrows: --changed --staged
  demands: --error-on-warnings
  fixes: --write --fix --apply --apply-unsafe
output:
  summary:
    - '^(?:Checked|Formatted) (?:(?<empty>0)|[1-9]\d*) files? in \S+ (?:No fixes applied|Fixed \d+ files?)\.(?:\nFound (?<failed>\d+) errors?\.)?$'
  failure:
    - '^  × Some (?:errors|warnings) were emitted while '
  names:
    - '^(?<file>\S+\.\w+?)(?::\d+:\d+)? (?:lint/|assist/|format |organizeImports |parse ).*━'
  unchanged:
    - '^(?:Checked|Formatted) \d+ files? in \S+ No fixes applied\.$'
  changed:
    - '^(?:Checked|Formatted) \d+ files? in \S+ Fixed \d+ files?\.$'
  no_start:
    - '^Checked 0 files in '
  when_failing:
    - '  × Some errors were emitted while running checks.'
