extensions: sh bash bats
lines:
  comment: '^#([^!]|$)'
  test: '^@test +("(?<quoted>[^"]*)|''(?<other>[^'']*))'
  skips: '^skip\b'
  assertion: '^(\[|assert|refute)'
suppressions:
  - { pattern: 'shellcheck +disable', runners: shellcheck }
