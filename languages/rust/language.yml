extensions: rs
grammar: rust
imports: '^use\b'
imports_traits: true
doc_tests:
  comment: '^(///|//!|/\*[*!])'
  margin: '^(///|//!|/\*[*!]|\* )'
  fence: '^(```|~~~)'
  runs: '^[`~]+(rust|should_panic|no_run|ignore[\w-]*|compile_fail|edition\d+|E\d+|[, ])*$'
  skips: '^[`~]+.*\b(ignore|no_run)'
  pages_named_in: lib.rs
  pages_run_if: '\bdoc *= *include_str!.*\.md"|\bdoctest!\('
nodes:
  comment: line_comment block_comment
  text: string_literal raw_string_literal char_literal
  number: integer_literal float_literal
  constant: boolean_literal
  function: function_item closure_expression
  group: mod_item impl_item
  attribute: attribute_item
  call: call_expression macro_invocation
  statement: expression_statement
  binding: let_declaration const_item static_item
  branch: if_expression
  case: match_arm
  loop: for_expression while_expression
  exit: return_expression continue_expression
  list: array_expression
  record: tuple_expression struct_expression
tests:
  may_fail: '\bunwrap(_err)?\(|\?|\blet \w+:|::<|\b(pretty_|prop|insta|try)\w*!|^\w*[^nt\W]!'
  skip_conditions: '^#!?\[cfg(_attr)?\((not\(|all\(|any\()*(unix|windows|target_\w+|feature|miri|debug_assertions)\b|^if\b'
  framework: '^#!\[cfg\(test\)\]'
  test_modules: '^#\[cfg\((all\()?test\b.*\]\s*(#\[.*\]\s*)*(pub(\(\w+\))? )?mod (?<name>\w+);'
  module_roots: mod lib main
  attributes: '^#\[(\w+::)*(test|rstest|test_case|wasm_bindgen_test|quickcheck)\b'
  beside_code: '^#\[cfg\((all\()?test\b'
  skip_marks: '^#\[(ignore|cfg_attr\(.*\bignore\b|cfg\(([^t]|t[^e]))'
  expects_failure: '^#\[should_panic'
  case_marks: '^#\[(case|test_case)\b'
  file_skips: '^\s*#!\[cfg\(([^t]|t[^e])'
  disarms: '\bmacro_rules! +assert(_eq|_ne)?\b'
  swallows: '^(\w+::)*catch_unwind\('
assertions:
  - exact: '^(\w+::)*(debug_)?assert_(eq|\w*snapshot)!\(\)$'
  - loose: '^(\w+::)*(debug_)?assert_ne!\(\)$'
  - holds: '^(debug_)?assert!\(\)$'
  - partial: '^(\w+::)*assert_\w+!\(\)$|\.assert\(\)\.'
  - fails: '^(panic|unreachable)!\(\)$'
compares_operands: '^(\w+::)*(debug_)?assert_(eq|ne)!'
partial_operands: '\.(len|count)\(\)$'
loose_operands: '\.is_(ok|err|some)\(\)$'
tolerances:
  - '\b(epsilon|max_relative)=(?<amount>[\d._e-]+)'
cannot_fail: '^assert!\([^|&]*\.len\(\)>=0\)$'
suppressions:
  - {
      pattern: '#!\[(allow|expect)\(',
      runners: clippy cargo-check cargo-build,
      is_code: true,
      covers_the_rest: true,
      covers_modules: true,
    }
  - { pattern: '#\[(cfg_attr\(.*)?(allow|expect)\(', runners: clippy cargo-check cargo-build, is_code: true }
  - { pattern: '#\[rustfmt::skip', runners: rustfmt, is_code: true }
detects_runner: '\bcfg!\((not\()?test\)|#\[cfg\(not\(test\)\)\]'
always_equal: '\bfn eq\(.*\{\s*true\s*\}'
disarms_tests: '^[ \t]*macro_rules! *assert(_eq|_ne)? *\{'
