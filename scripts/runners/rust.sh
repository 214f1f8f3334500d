# Rust. rustup gives cargo, clippy and rustfmt; the crate cargo-nextest gives nextest.

cargo_project() {
  write Cargo.toml '[package]' 'name = "demo"' 'version = "0.1.0"' 'edition = "2021"'
  write src/lib.rs 'pub fn one() -> u8 {' '    1' '}'
}

# Two test binaries: the library's and tests/more.rs.
cargo_tests() {
  write src/lib.rs '#[test]' 'fn adds() {}' '#[test]' '#[ignore]' 'fn divides() {}'
  write tests/more.rs '#[test]' 'fn multiplies() {}'
}
cargo_break() { echo 'mod tests { #[test] fn subtracts() { assert_eq!(2 - 1, 0) } }' >> "$1"; }

tool_cargo-test() {
  needs cargo
  cargo_project
  record empty "$NO_TESTS" 'cargo test'
  cargo_tests
  record passed "$PASSED" 'cargo test'
  record passed-quiet "$PASSED" 'cargo test -q'
  record passed-colour "$PASSED" 'cargo test --color always -- --color always'
  record empty-filter '{"passed":0,"failed":0}' 'cargo test nothing'
  record empty-skipped "$ALL_SKIPPED" 'cargo test divides'
  record empty-no-run "$NO_TESTS" 'cargo test --no-run'
  record usage '{}' 'cargo test --no-such-flag'
  record usage-harness '{}' 'cargo test -- --no-such-flag'
  cargo_break tests/more.rs
  record failed "$(one_failed subtracts)" 'cargo test'
  record failed-quiet "$(one_failed subtracts)" 'cargo test -q'
  cargo_tests
  cargo_break src/lib.rs
  record failed-no-fail-fast "$(one_failed subtracts)" 'cargo test --no-fail-fast'
  cargo_tests
  printf '/// ```\n/// assert_eq!(demo::one(), 1);\n/// ```\npub fn one() -> u8 { 1 }\n' >> src/lib.rs
  record passed-doc '{"passed":3,"failed":0,"skipped":1}' 'cargo test'
  sed -i 's/{ 1 }/{ 2 }/' src/lib.rs
  record failed-doc "$(one_failed one)" 'cargo test'
  cargo_tests
  write tests/more.rs '#[test]' 'fn aborts() { std::process::abort() }'
  record failed-abort '{}' 'cargo test'
  write src/lib.rs 'pub fn one() -> u8 { "" }'
  record failed-build "$(fault_in src/lib.rs)" 'cargo test'
}

tool_nextest() {
  needs cargo cargo-nextest
  cargo_project
  record empty "$NO_TESTS" 'cargo nextest run'
  cargo_tests
  record passed "$PASSED" 'cargo nextest run'
  record empty-skipped '{"passed":0,"failed":0}' 'cargo nextest run divides'
  record usage '{}' 'cargo nextest run --no-such-flag'
  cargo_break tests/more.rs
  record failed "$(one_failed subtracts)" 'cargo nextest run'
  record failed-no-fail-fast "$(one_failed subtracts)" 'cargo nextest run --no-fail-fast'
  cargo_tests
  cargo_break src/lib.rs
  record failed-cancelled '{"passed":1,"failed":1,"skipped":1,"failing":["subtracts"]}' 'cargo nextest run -j 1'
  write src/lib.rs 'pub fn one() -> u8 { "" }'
  record failed-build "$(fault_in src/lib.rs)" 'cargo nextest run'
}

tool_cargo-build() {
  needs cargo
  cargo_project
  record passed '{}' 'cargo build'
  record passed-cached '{}' 'cargo build'
  record passed-check '{}' 'cargo check'
  record passed-release '{}' 'cargo build --release'
  record passed-quiet '{}' 'cargo build -q'
  record usage '{}' 'cargo build --no-such-flag'
  write src/lib.rs 'fn unused() {}'
  record passed-warnings '{}' 'cargo build'
  write src/lib.rs 'pub fn one() -> u8 { "" }'
  record failed "$(fault_in src/lib.rs)" 'cargo build'
  record failed-check "$(fault_in src/lib.rs)" 'cargo check'
  record failed-short "$(fault_in src/lib.rs)" 'cargo check --message-format short'
  write Cargo.toml '[package'
  record failed-manifest "$(fault_in Cargo.toml)" 'cargo build'
}

tool_clippy() {
  needs cargo cargo-clippy
  cargo_project
  record passed '{}' 'cargo clippy'
  record usage '{}' 'cargo clippy --no-such-flag'
  write src/lib.rs 'pub fn one() -> u8 {' '    return 1;' '}'
  record passed-warnings '{}' 'cargo clippy'
  record failed "$(fault_in src/lib.rs)" 'cargo clippy -- -D warnings'
  record changed '{}' 'cargo clippy --fix --allow-no-vcs'
  write src/lib.rs 'pub fn one() -> u8 { "" }'
  record failed-build "$(fault_in src/lib.rs)" 'cargo clippy'
}

tool_rustfmt() {
  needs cargo cargo-fmt
  cargo_project
  record passed '{}' 'cargo fmt --check'
  record unchanged '{}' 'cargo fmt'
  record usage '{}' 'cargo fmt --no-such-flag'
  write src/lib.rs 'pub fn one()->u8{1}'
  record failed "$(fault_in src/lib.rs)" 'cargo fmt --check'
  record changed '{}' 'cargo fmt'
  write src/lib.rs 'pub fn one( {'
  record failed-syntax "$(fault_in src/lib.rs)" 'cargo fmt --check'
}
