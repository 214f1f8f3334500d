commands: [ng build]
type: build
flags:
  harmless_with_value: -c --configuration
