commands: [tsup]
type: build
