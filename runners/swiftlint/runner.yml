commands: [swiftlint, swiftlint lint]
type: lint
flags:
  fixes: --fix
  demands: --strict
  idle: version rules
