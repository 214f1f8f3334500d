commands: [playwright test]
type: test
operands: path_filters
flags:
  updates_snapshots: -u --update-snapshots
  harmless: -x --headed --fully-parallel --pass-with-no-tests
  harmless_with_value: -j --workers --reporter --retries --timeout --trace --max-failures --output --repeat-each
  names: -g --grep
  narrows: --last-failed --only-changed
  narrows_with_value: --project --shard --grep-invert
  demands_with_value: -c --config
  denies_flaky: --fail-on-flaky-tests
  idle: --list --ui
  synonyms: -c=--config
output:
  summary:
    - '^  (?<failed>\d+) failed$(?:\n(?:    .*|  \d+ interrupted|  (?<passed_flaky>\d+) flaky|  (?<skipped>\d+) skipped|  (?<skipped_late>\d+) did not run|  (?<passed>\d+) passed \(.*\))$)*'
    - '^(?:  (?<passed_flaky>\d+) flaky\n(?:    .*\n)*)?(?:  (?<skipped>\d+) skipped\n)?  (?<passed>\d+) passed \([\d.]+(?:ms|s|m|h)\)$'
  # The count of failures comes before their names, and those before the count of passes.
  summary_lead: 3
  other_failure:
    - '^  \d+ errors? (?:was|were) not a part of any test'
  names:
    - '^    (?:\[[\w -]+\] › )?(?<file>\S+?):\d+:\d+ › (?<test>.+?) *(?:─)*$'
  no_tests:
    - '^Error: No tests found\.?$'
    - '^  \d+ skipped\s*\z'
  when_failing:
    - '  1 failed'
