commands: [eslint, next lint, ng lint]
languages: javascript typescript tsx svelte
type: lint
flags:
  harmless: --cache --no-warn-ignored --no-error-on-unmatched-pattern
  harmless_with_value: -c --config --ext -f --format --cache-location
  excludes: --ignore-pattern
  narrows: --quiet
  narrows_with_value: --rule
  demands_with_value: --max-warnings
  idle: -v --init --print-config --env-info
  fixes: --fix
  thresholds: --max-warnings
output:
  silent_on_success: true
  summary:
    - '^✖ \d+ problems? \((?<failed>\d+) errors?, \d+ warnings?\)$'
    - '^✔ No ESLint warnings or errors$'
  failure:
    - '^ +\d+:\d+ +(?<problem>error)  '
  other_failure:
    - '^ESLint found too many warnings'
  problem:
    - '^Oops! Something went wrong!'
  names:
    - '^(?<heading>(?:/|[A-Z]:\\).*\.(?:js|jsx|mjs|cjs|ts|tsx|mts|cts|vue|svelte|json))$'
  no_start:
    - '^ESLint couldn''t find an? (?:eslint\.config|configuration file)'
    - '^No files matching the pattern .* were found'
    - '^Please check for typing mistakes in the pattern'
    - "^Invalid option '--"
  when_failing:
    - "  1:1  error  §\n✖ 1 problem (1 error, 0 warnings)"
  when_broken:
    - 'Oops! Something went wrong! :('
