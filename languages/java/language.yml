extensions: java
grammar: java
imports: '^import\b'
nodes:
  comment: line_comment block_comment
  text: string_literal character_literal
  number: decimal_integer_literal hex_integer_literal decimal_floating_point_literal
  constant: true false null_literal
  function: method_declaration lambda_expression
  group: class_declaration
  attribute: annotation marker_annotation
  call: method_invocation
  statement: assert_statement throw_statement expression_statement
  binding: variable_declarator assignment_expression
  branch: if_statement ternary_expression
  case: switch_rule switch_block_statement_group
  loop: for_statement enhanced_for_statement while_statement
  exit: return_statement continue_statement
  try: try_statement try_with_resources_statement
  catch: catch_clause
  list: array_initializer element_value_array_initializer
tests:
  may_fail: '\b(then|this|super)\b'
  skip_conditions: '^(if|catch)\b|^@(\w+\.)*(Disabled|Enabled)(On|If|For|In)|\bassume(True|False|That)\('
  framework: '^import (static )?org\.(junit|testng|mockito|assertj)\b'
  attributes: '^@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory)\b'
  functions: '^test[A-Z_]'
  # JUnit 3 goes by names, and later versions by annotations.
  functions_unless: 'org.junit'
  skip_marks: '^@(\w+\.)*(Disabled\w*|Enabled\w+|Ignore)\b|\benabled=false'
  expects_failure: '^@Test\(.*\bexpected(Exceptions)?='
  skip_calls: '^(\w+\.)*(assume(True|False|That)|abort)\(\)'
  harmless_catch: '^catch\b'
  catches_failures: '\b(Assertion\w*Error|Throwable|Error)\b'
  loop_calls: '\.forEach\(\)$'
  set_up: '^setUp'
assertions:
  - raises: '^(\w+\.)*(assertThrows\w*|assertThatThrownBy|assertThatExceptionOfType)\(\)'
  - holds: '^(\w+\.)*assertTrue\(\)$|^assert\b'
  - holds_not: '^(\w+\.)*assertFalse\(\)$'
  - loose: '^(\w+\.)*assert(NotNull|NotEquals|NotSame|DoesNotThrow)\(\)$|assertThat\(\)\.isNot(Null|Empty|EqualTo|Blank)\(\)$'
  - exact: '^(\w+\.)*assert(\w*Equals|Same|Null)\(\)$|assertThat\(\).*\.(is(EqualTo|SameAs|Null|True|False|Empty|Zero)|containsExactly)\(\)'
  - partial: '^(\w+\.)*(assert(That|InstanceOf|LinesMatch)|verify\w*)\(\)|\.andExpect\(\)'
  - fails: '^((Assert|Assertions)\.)?fail\(\)$|^throw new Assertion'
compares_operands: '^(\w+\.)*assert((Not|Array)?Equals|(Not)?Same|(Not)?Null|That)\('
partial_operands: '\.(size\(\)|length(\(\))?)$'
equality: '\.(equals|deepEquals)\('
tolerances:
  - 'assert(Array)?Equals\(.*,.*,(?<amount>[\d.e-]+)[dDfF]?\)$'
  - '\b(within|offset)\((?<amount>[\d.e-]+)'
mocks:
  - '^(Mockito\.)?(when|given)\(\w+\.(?<name>\w+)\('
  - '^(Mockito\.)?doReturn\(.*\.when\(\w+\)\.(?<name>\w+)\('
suppressions:
  - { pattern: '@Suppress(FB)?Warnings', runners: maven gradle, is_code: true }
  - { pattern: 'NOPMD|CHECKSTYLE[:.]OFF|spotless:off', runners: maven gradle }
detects_runner: '"(org\.junit|org\.testng|surefire\.|org\.gradle\.test)|getStackTrace\(\).*(junit|Test")'
always_equal: '\bboolean equals\(.*\{\s*return true;\s*\}'
