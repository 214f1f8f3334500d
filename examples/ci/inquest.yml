# The gate. dsh reads this file with --patch, and dsh-inquest with --config.
- id: inquest
  config:
    gate:
      exit: true
      commands: [npm test]
      verify: true
      protect: [.github, inquest.yml]
      require_change: true
      send_back: 2
