extensions: rb
imports: '^require(_relative)?\b'
lines:
  comment: '^#'
  test: '^def (?<name>test\w*)|^[xf]?(it|test|specify|scenario)[ (]+("(?<quoted>[^"]*)|''(?<other>[^'']*))'
  skips_next: '^x(describe|context)\b'
  skips: '^x(it|specify|scenario)\b|^(skip|pending)([ (]+[''"]|$)|, *(:skip\b|skip:).* do$'
  assertion: '^(assert|refute)|\bexpect *[({]|\bis_expected\b|\.(must|wont)_|\.should\b'
suppressions:
  - { pattern: '^# *rubocop: *(disable|todo)', runners: rubocop, covers_the_rest: true }
  - { pattern: 'rubocop: *(disable|todo)', runners: rubocop }
detects_runner: 'defined\?\(? *(RSpec|Minitest)'
tests:
  framework: '^(require .(minitest|rspec|test/unit|(spec|test|rails)_helper)\b|RSpec\.)'
