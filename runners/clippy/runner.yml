like: cargo-build
commands: [cargo clippy]
includes: [cargo-check]
type: lint
