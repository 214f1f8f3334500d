# GOFLAGS would hide what `go env -w` has set, and Makefiles pass a variable of that name to `go build`.
shims:
  go-test/shim.sh: [go]
variables:
  # For a `go` that is called by its path: GODEBUG is part of a cached result's key, and unknown settings are ignored.
  GODEBUG: { item: 'inquest={run}' }
