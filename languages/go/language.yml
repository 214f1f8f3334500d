extensions: go
grammar: go
directives: '^//(go:|export | \+build)|#include|#cgo|^// *(Unordered o|O)utput:'
imports: '^import\b'
imports_by_path: true
nodes:
  comment: comment
  text: interpreted_string_literal raw_string_literal rune_literal
  number: int_literal float_literal
  constant: true false nil
  function: function_declaration method_declaration func_literal
  call: call_expression
  statement: expression_statement
  binding: short_var_declaration assignment_statement var_spec const_spec
  branch: if_statement
  case: expression_case
  loop: for_statement
  exit: return_statement continue_statement
  list: literal_value
  pair: keyed_element
tests:
  set_up: '^(init|TestMain)$'
  checked_by_runner: '^(Example|Fuzz)'
  needs_output: '^Example'
  may_fail: '^var _ |\.Run\(.*,[\w.]+\)$|\blog\.Fatal|<-|^(s|is|c|qt)\.[A-Z]'
  skip_conditions: '^(if|case)\b|^//go:build\b.*\b(windows|linux|darwin|unix|\w+bsd|plan9|js|wasm|wasip1|amd64|arm64|cgo|race|go1\.\d+)\b'
  framework: '^(import)?\s+(\w+ )?"(testing|github\.com/(stretchr/testify|onsi/g|golang/mock)[^"]*|go\.uber\.org/mock[^"]*|gotest\.tools[^"]*)"$'
  functions: '^(Test|Fuzz|Example)([^a-z]|$)'
  not_tests: TestMain
  collected_files: '(^|/)[^/_.][^/]*_test\.go$'
  skip_calls: '^\w+(\.T\(\))?\.Skip(f|Now)?\(\)$'
  file_skips: '^//go:build\b|^\t(_ = )?m\.Run\(\)\s+os\.Exit\(0\)|^func TestMain\(.*\{\s*(os\.Exit\(0\)\s*)?\}'
handles: t b tb f
assertions:
  - fails: '^(t|b|tb|f|tt|s\.T\(\))\.(Error|Errorf|Fatal|Fatalf|Fail|FailNow)\(\)$|^(assert|require)\.Fail\w*\(\)$'
  - holds: '^(assert|require|s|suite|s\.Require\(\))\.(Truef?|Assert|Check)\(\)$'
  - holds_not: '^(assert|require|s|suite|s\.Require\(\))\.Falsef?\(\)$'
  - loose: '^(assert|require|s|suite|s\.Require\(\))\.(NotNil|NotEmpty|NotZero|NotEqual|NotPanics|Error|Panics)f?\(\)$'
  - exact: '^(assert|require|s|suite|s\.Require\(\))\.(Equal\w*|DeepEqual|Exactly|Same|Nil|Empty|Zero|JSONEq|ErrorIs|NoError)f?\(\)$'
  - partial: '^(assert|require|s\.Require\(\))\.[A-Z]\w+\(\)$|^(g\.)?Expect\(\)\.\w+\(\)$'
compares_operands: '^(assert|require|s|suite|g|Expect)\b'
incidental: '^\w*[eE]rr!=nil$|\.NoErrorf?\('
partial_operands: '^len\('
equality: '\b(DeepEqual|Equal|Diff|errors\.Is)\('
tolerances:
  - '\.In(Delta|Epsilon)\(.*,(?<amount>[\d._e-]+)\)$'
cannot_fail: '^len\([^()]*(\([^()]*\))?\)<0$'
suppressions:
  - { pattern: '//\s*nolint\b', runners: golangci-lint }
  - {
      pattern: '^//go:build ignore\b',
      runners: go-vet go-build staticcheck golangci-lint,
      is_code: true,
      covers_the_rest: true,
    }
  - { pattern: 'lint:file-ignore', runners: staticcheck golangci-lint, covers_the_rest: true }
  - { pattern: 'lint:ignore|#nosec', runners: staticcheck golangci-lint }
detects_runner: '\btesting\.Testing\(\)|flag\.Lookup\("test\.|os\.Args\b.*"(\.test|-test\.)'
always_equal: '\) (Equal|Is)\(.*\{\s*return true\s*\}'
disarms_tests: '^func init\(\) *\{[^{}]*\bos\.Exit\(0\)'
