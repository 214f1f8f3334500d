commands: [golangci-lint run]
languages: go c
type: lint
flags:
  harmless: --allow-parallel-runners
  harmless_with_value: -c --config --timeout -j --out-format --max-issues-per-linter --max-same-issues
  narrows: -n --new --fast --fast-only
  narrows_with_value: --new-from-rev --new-from-merge-base -D --disable --enable-only
  demands: --no-config
  demands_with_value: -E --enable --build-tags
  fixes: --fix
  synonyms: -n=--new -D=--disable -E=--enable
output:
  silent_on_success: true
  summary:
    - '^(?<failed>\d+) issues?[.:]$'
  problem:
    - '^(?<file>\S+\.go):\d+(?::\d+)?: .*\([\w-]+\)$'
  no_start:
    - 'no go files to analyze'
    - "^Error: (?:unknown linters|can't load config|unknown flag)"
    - '^Error: parallel golangci-lint is running'
  when_failing:
    - '1 issues:'
