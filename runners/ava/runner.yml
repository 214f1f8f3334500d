commands: [ava]
languages: javascript typescript tsx svelte c rust
type: test
flags:
  updates_snapshots: -u --update-snapshots
  harmless: -s --serial
  harmless_with_value: -c --concurrency -T --timeout
  names: -m --match
output:
  summary:
    - '^  (?:(?<failed>\d+) tests? failed|(?<passed>\d+) tests? passed)$(?:\n  \d+ known failures?)?(?:\n  (?<skipped>\d+) tests? skipped)?'
  failure:
    - '^  ✘ \[fail\]: (?<test>.+)$'
  other_failure:
    - '^  \d+ (?:uncaught exception|unhandled rejection)s?$'
  no_tests:
    - '^  ✘ Couldn’t find any files to test'
    - '^  \d+ tests? skipped\s*\z'
  no_start:
    - '^  ✘ (?:The --\S+ .*flag must|Unknown argument)'
