like: go-build
commands: [go test]
includes: [go-build, go-test-build]
type: test
flags_variable: GOFLAGS
flags:
  updates_snapshots: -update
  harmless: -v -x -a -json -cover -failfast -benchmem -trimpath -fullpath -buildvcs -work
  harmless_with_value: >-
    -count -timeout -p -parallel -o -coverprofile -coverpkg -covermode -ldflags -gcflags -mod -shuffle -vet -cpu -benchtime
  names: -run
  narrows: -short
  narrows_with_value: -skip -bench -fuzz
  idle: -c -list -n
output:
  in_parts: true
  summary:
    - '^ok  \t\S+\t(?:[\d.]+s|\(cached\))(?:.*(?<empty>\[no tests to run\])|.*)$'
    - '^\?   \t\S+\t(?<empty>\[no test files\])$'
    - '^(?<bad>FAIL)\t\S+[\t ]'
  tally:
    - '^--- (?:(?<passed>PASS)|(?<skipped>SKIP)|(?<failed>FAIL)): '
  failure:
    - '^ *--- FAIL: (?<test>\S+) \('
    - '^FAIL\t(?<footer>\S+)[\t ]'
    - '^\{"Time":.*"Action":"fail","Package":"(?<file>[^"]+)","Test":"(?<test>[^"]+)"'
  other_failure:
    - '^FAIL\t\S+ \[(?:build|setup) failed\]'
    - '^panic: test timed out after '
  problem:
    - '^FAIL$'
    - '^(?<file>\S+\.go):\d+:\d+: '
  stopped_early:
    - '^panic: .*\[recovered'
  no_start:
    - '^go: warning: "\S+" matched no packages$'
    - '^pattern \S+: (?:lstat|directory prefix)'
    - '^go: (?:go\.mod file not found|cannot find main module|-race requires cgo)'
    - 'does not contain main module or its selected dependencies$'
    - '^stat \S+: directory not found$'
    - '^no Go files in '
    - '^FAIL\t\.\S* \[setup failed\]' # Under a pattern, since it found no package to name.
    - 'build constraints exclude all Go files in '
  when_failing:
    - "--- FAIL: Test§ (0.00s)\nFAIL\nFAIL\t§\t0.002s"
  when_broken:
    - "FAIL\t§ [build failed]\nFAIL"
