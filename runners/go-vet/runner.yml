like: go-build
commands: [go vet]
includes: [go-build]
type: lint
