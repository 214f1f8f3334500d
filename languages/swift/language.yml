extensions: swift
imports: '^import\b'
lines:
  comment: '^(//|/\*.*\*/$)'
  attribute: '^@Test\b'
  function: '\bfunc +(?<name>\w+)'
  test: '^(public )?func (?<name>test\w*)'
  skips_next: '^@Test\(.*\.disabled'
  skips: '\bXCTSkip|\bXCTExpectFailure'
  assertion: '\bXCT(Assert|Fail)|#(expect|require)\('
detects_runner: 'XCTestConfigurationFilePath|NSClassFromString\("XCTest'
tests:
  framework: '^(import (XCTest|Testing|Quick)$|@testable import)'
