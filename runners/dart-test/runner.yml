commands: [dart test, flutter test]
type: test
flags:
  names: --name -n --plain-name
