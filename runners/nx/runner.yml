commands: [nx]
launches: workspace_targets
targets:
  after_project: true
  before_project: true
  narrowing: affected
flags:
  targets: --target --targets
  harmless: -t --target --targets --all --skip-nx-cache --skipNxCache
  harmless_with_value: --parallel --output-style --base --head
  packages: -p --projects
  narrows_with_value: --exclude
output:
  summary:
    - '^\W*NX +Successfully ran target'
  failure:
    - '^\W*NX +(?:Running|Ran) targets? .* failed'
    - '^Failed tasks:$'
