like: cargo-build
commands: [cargo check, cargo c]
type: typecheck
