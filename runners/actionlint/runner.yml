commands: [actionlint]
languages: yaml
type: lint
