extensions: php
imports: '^use [\w\\]+;'
lines:
  comment: '^(//|#[^\[]|/\*.*\*/$)'
  attribute: '^(#\[Test\]|(/\*)?\* @test\b)'
  function: '\bfunction +(?<name>\w+)'
  test: '^(public )?function (?<name>test\w*)|^(it|test)\(("(?<quoted>[^"]*)|''(?<other>[^'']*))'
  skips: '\bmarkTest(Skipped|Incomplete)\(|\)->(skip|todo)\('
  assertion: '(->|::)(assert|expectException)|^expect\('
suppressions:
  - { pattern: '@phpstan-ignore', runners: phpstan }
detects_runner: 'PHPUNIT_COMPOSER_INSTALL|runningUnitTests\('
tests:
  framework: '^use (PHPUnit|Mockery)\b'
