commands: [hadolint]
type: lint
