commands: [zig build test, zig test]
type: test
flags:
  harmless_with_value: --summary
