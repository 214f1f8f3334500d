commands: [cypress run]
type: test
flags:
  harmless_with_value: --browser
  paths: --spec
