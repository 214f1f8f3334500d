extensions: c h cc cpp cxx hpp m zig proto
imports: '^#\s*include\b'
lines:
  comment: '^(//|/\*.*\*/$)'
  test: '^TEST(_F|_P)?\(\w+, *(DISABLED_)?(?<name>\w+)|^(TEST_CASE\(|test )"(?<quoted>[^"]*)'
  skips: '\bGTEST_SKIP\(|^TEST.*\bDISABLED_|\berror\.SkipZigTest'
  assertion: '^(EXPECT_|ASSERT_|REQUIRE|CHECK)|\btesting\.expect'
suppressions:
  - { pattern: 'clang-format off', runners: clang-format, covers_the_rest: true }
tests:
  framework: '^#include *[<"](gtest/gtest\.h|gmock/|catch2/|unity\.h|cmocka\.h|boost/test/)'
