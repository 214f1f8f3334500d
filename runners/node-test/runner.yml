commands: [node --test, tsx --test]
languages: javascript typescript tsx svelte c rust
type: test
flags:
  updates_snapshots: --test-update-snapshots
  harmless: --experimental-* --enable-source-maps --no-warnings --test-force-exit
  harmless_with_value: >-
    --import --require -r --loader --env-file --test-reporter --test-reporter-destination --test-timeout --test-concurrency
  names: --test-name-pattern
  demands_with_value: --test-coverage-lines --test-coverage-branches --test-coverage-functions
  thresholds: --test-coverage-lines --test-coverage-branches --test-coverage-functions
  narrows: --test-only
  narrows_with_value: --test-skip-pattern --test-shard
output:
  summary:
    - '^(?:#|ℹ) pass (?<passed>\d+)\n(?:#|ℹ) fail (?<failed>\d+)(?:\n(?:#|ℹ) cancelled (?<failed_cancelled>\d+))?(?:\n(?:#|ℹ) skipped (?<skipped>\d+))?(?:\n(?:#|ℹ) todo (?<skipped_todo>\d+))?$'
  failure:
    - '^(?:#|ℹ) (?:fail|cancelled) [1-9]\d*$'
    - '^✖ failing tests:$'
  other_failure:
    - '^(?:#|ℹ) Error: [\d.]+% \w+ coverage does not meet threshold'
  names:
    - '^test at (?:file://)?(?<file>\S+?):\d+:\d+\n✖ (?<test>.+?)(?: \([\d.]+ms\))?$'
    - '^ *not ok \d+ - (?<test>.+)\n(?:.*\n){1,4}? +location: ''(?:file://)?(?<file>[^'']+?):\d+:\d+''\n +failureType: ''(?:testCodeFailure|testTimeoutFailure|hookFailed|uncaughtException|unhandledRejection|cancelledByParent)'''
  no_start:
    - "^Could not find '[^']+'$"
  when_failing:
    - "# fail 1\nℹ fail 1"
