like: cargo-build
commands: [cargo test, cargo t, cargo miri test, cargo llvm-cov, cargo tarpaulin]
includes: [cargo-test-build, cargo-build, cargo-check]
type: test
operands: names
flags:
  harmless: >-
    --release -r --locked --frozen --nocapture --no-capture --show-output --exact --html --lcov --summary-only
  harmless_with_value: >-
    --target-dir --profile -j --jobs --color --message-format --config -Z --test-threads --format --output-path
  narrows: --lib --doc --bins --examples --tests --no-default-features --ignored
  narrows_with_value: -p --package --test --bin --example --bench --exclude --skip -E --filterset
  demands: --all-features --all-targets --include-ignored --ignored
  idle: --no-run --list report clean show-env
output:
  in_parts: true
  summary:
    - '^test result: \w+\. (?<passed>\d+) passed; (?<failed>\d+) failed(?:; (?<skipped>\d+) ignored)?'
  failure:
    - '^test (?<test>\S.*?) \.\.\. FAILED$'
    - '^error: (?:test failed|doctest failed|\d+ targets? failed)'
  other_failure:
    - '^error: could not compile '
    - "^  process didn't exit successfully: .*signal"
  problem:
    - '^error(?:\[E\d+\])?: .*\n +--> (?<file>\S+\.rs):\d+'
    - '^error\[E\d+\]: '
  names:
    - '^---- (?<test>\S.*) stdout ----$'
    - '^failures:\n    (?<test>\S.*)$'
  stopped_early:
    - '^error: test failed, to rerun pass .*\s*\z'
  no_start:
    - '^error: could not find `Cargo\.toml`'
    - '^error: no such command: '
    - '^error: package ID specification .* did not match any packages'
    - '^error: (?:no (?:library targets found|\w+ target named)|none of the selected packages contains|the package .* does not contain this feature)'
    - '^error: Unrecognized option: '
  when_failing:
    - "test § ... FAILED\ntest result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\nerror: test failed, to rerun pass `--lib`"
  when_broken:
    - "error[E0308]: §\nerror: could not compile `§` (lib test) due to 1 previous error"
