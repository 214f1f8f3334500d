commands: [shellcheck]
languages: shell
type: lint
flags:
  harmless: -x
  harmless_with_value: -f --format -s --shell
  narrows_with_value: -e --exclude -S --severity
  synonyms: --exclude=-e --severity=-S
output:
  silent_on_success: true
  problem:
    - '^In (?<file>\S+) line \d+:$'
    - '^(?<file>\S+?):\d+:\d+: .*\[SC\d+\]$'
