# The shim serves nextest too.
shims:
  cargo-test/shim.sh: [cargo]
