like: go-test
commands: [gotestsum]
includes: [go-build, go-test]
flags:
  harmless_with_value: -f --format --junitfile --jsonfile -count -timeout -p -parallel -coverprofile
output:
  summary:
    - '^DONE (?:\d+ runs, )?(?<total>\d+) tests?(?:, (?:(?<skipped>\d+) skipped|(?<failed>\d+) failures?|(?<bad>\d+ errors?)))* in [\d.]+s$'
  failure:
    - '^=== FAIL: (?<file>\S+) (?<test>\S+)? ?\('
  when_failing:
    - DONE 4 tests, 1 failure in 0.262s
  other_failure:
    - '^FAIL\t\S+ \[(?:build|setup) failed\]'
