commands: [karma start]
type: test
flags:
  harmless: --single-run --watch --no-watch
  harmless_with_value: --browsers
