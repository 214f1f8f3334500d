extensions: kt kts groovy scala
imports: '^import\b'
lines:
  comment: '^(//|/\*.*\*/$)'
  attribute: '^@(Test|ParameterizedTest)\b'
  function: '\b(fun|void|def) +(`(?<quoted>[^`]+)`|(?<name>\w+))'
  test: '^x?(it|test)\("(?<name>[^"]*)'
  skips_next: '^@(Disabled|Ignore)\b'
  skips: '^x(it|test)\b|^assume(True|False)\('
  assertion: '\bassert\w*\b|\bshould[A-Z]'
suppressions:
  - { pattern: '@(file:)?Suppress\(|@nowarn|ktlint-disable', runners: gradle maven sbt }
tests:
  framework: '^import (org\.(junit|scalatest|mockito)|kotlin\.test|io\.(kotest|mockk)|spock|munit)\b'
