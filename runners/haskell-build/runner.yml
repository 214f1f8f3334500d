commands: [cabal build, stack build]
type: build
