commands: [swift build]
type: build
flags:
  harmless_with_value: -c --configuration
