commands: [swift test]
type: test
flags:
  harmless: --parallel
  names: --filter
  narrows_with_value: --skip
