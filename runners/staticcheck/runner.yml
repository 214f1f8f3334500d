like: go-build
commands: [staticcheck]
type: lint
