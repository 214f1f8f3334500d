commands: [cabal test, stack test]
type: test
