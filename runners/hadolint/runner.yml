commands: [hadolint]
languages: dockerfile
type: lint
