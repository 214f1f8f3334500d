extensions: dart
imports: '^import\b'
lines:
  comment: '^(//|/\*.*\*/$)'
  test: '^test(Widgets)?\(("(?<quoted>[^"]*)|''(?<other>[^'']*))'
  skips: '\bskip: *(true|[''"])'
  assertion: '\bexpect(Later)?\('
suppressions:
  - { pattern: '// *ignore_for_file:', runners: dart-analyze, covers_the_rest: true }
  - { pattern: '// *ignore:', runners: dart-analyze }
tests:
  framework: '^import .package:(flutter_)?test/'
