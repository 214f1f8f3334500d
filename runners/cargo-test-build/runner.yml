# It compiles the tests and does not run them.
like: cargo-build
commands: [cargo test --no-run]
operands: names
includes: [cargo-build, cargo-check]
