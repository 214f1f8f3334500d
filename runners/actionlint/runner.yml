commands: [actionlint]
type: lint
