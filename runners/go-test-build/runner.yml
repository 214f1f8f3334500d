# It compiles the tests and does not run them.
like: go-build
commands: [go test -c]
includes: [go-build]
