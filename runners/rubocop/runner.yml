commands: [rubocop, standardrb]
languages: ruby
type: lint
flags:
  harmless: -D -P --parallel
  harmless_with_value: -f --format -c --config
  narrows_with_value: --only --except --fail-level
  fixes: -a -A --autocorrect --autocorrect-all --fix
output:
  summary:
    - '^(?:(?<empty>0)|[1-9]\d*) files? inspected, no offenses detected$'
  names:
    - '^(?<file>\S+\.rb):\d+:\d+: [RCWEF]: '
  problem:
    - '^(?<file>\S+\.rb):\d+:\d+: [RCWEF]: (?:\[Correctable\] )?[A-Z]\w+/'
  unchanged:
    - 'inspected, no offenses detected$'
  changed:
    - 'offenses? corrected'
