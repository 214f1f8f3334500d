commands: [just]
launches: targets
flags:
  harmless_with_value: -f --justfile
  idle: -n -l --list --show --summary --evaluate
  quiet: -q --quiet
output:
  complains_within: 2
  failure:
    - '^error: Recipe `(?<script>[^`]+)` (?:failed|was terminated)'
  no_start:
    - 'does not contain recipe `(?<name>[^`]+)`'
    - '^error: No justfile found'
