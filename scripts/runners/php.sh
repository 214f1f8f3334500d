# PHP. Debian has phpunit.

tool_phpunit() {
  needs phpunit
  local failed
  failed=$(one_failed testSubtracts)
  tests() {
    write tests/GoodTest.php '<?php' 'class GoodTest extends PHPUnit\Framework\TestCase {' \
      'function testAdds() { $this->assertSame(2, 1 + 1); }' 'function testDivides() { $this->markTestSkipped(); }' '}'
    write tests/MoreTest.php '<?php' 'class MoreTest extends PHPUnit\Framework\TestCase {' \
      'function testMultiplies() { $this->assertSame(4, 2 * 2); }' "$@" '}'
  }
  mkdir tests
  record empty "$NO_TESTS" 'phpunit tests'
  tests
  record passed "$PASSED" 'phpunit tests'
  record passed-testdox "$PASSED" 'phpunit --testdox tests'
  record passed-no-skips '{"passed":1,"failed":0,"skipped":0}' 'phpunit tests/MoreTest.php'
  record empty-skipped "$ALL_SKIPPED" 'phpunit --filter testDivides tests'
  record usage '{}' 'phpunit --no-such-flag tests'
  tests 'function testSubtracts() { $this->assertSame(0, 2 - 1); }'
  record failed "$failed" 'phpunit tests'
  tests 'function testSubtracts() { throw new Exception("no"); }'
  record failed-error "$failed" 'phpunit tests'
  tests 'function broken( {'
  record failed-syntax "$(fault_in tests/MoreTest.php)" 'phpunit tests'
}
