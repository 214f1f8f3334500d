marks: [go.mod]
# `./...` stops at another module.
separate_if: [go.mod]
managers:
  - github: |
      - uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
        with:
          go-version: stable
          cache: false
    debian: [golang-go]
checks:
  # Go's cache of results does not know a program that a test builds and starts.
  test: [{ run: go test -count=1 ./..., when: ['**/*_test.go'] }]
  lint: [{ run: go vet ./..., when: ['**/*.go'] }]
