commands: [meson test]
type: test
operands: names
flags:
  harmless: --print-errorlogs
  narrows_with_value: --suite
  idle: --list
