like: karma
commands: [ng test]
flags:
  paths: --include
