commands: [cargo fmt, rustfmt]
languages: rust c
type: lint
writes: true
flags:
  harmless_with_value: --edition --config --config-path
  narrows_with_value: -p --package
  all_packages: --all
  folder: --manifest-path
  only_checks: --check
  synonyms: --package=-p
output:
  silent_on_success: true
  failure:
    - '^Diff in (?<file>\S+\.rs)(?::\d+:| at line \d+:)'
  problem:
    - '^error: .*\n +--> (?<file>\S+\.rs):\d+'
