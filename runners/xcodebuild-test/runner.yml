commands: [xcodebuild test]
type: test
flags:
  harmless_with_value: -destination -configuration -sdk
  demands_with_value: -scheme -project -workspace
