commands: [dart analyze, flutter analyze]
type: lint
