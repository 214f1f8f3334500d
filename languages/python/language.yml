extensions: py pyi
grammar: python
has_docstrings: true
imports: '^(import|from)\b'
doc_tests:
  comment: '^r?["'']'
  prompt: '^>>>'
  skips: 'doctest: *\+SKIP'
  pages_named_in: pyproject.toml pytest.ini setup.cfg tox.ini conftest.py Makefile
  pages_run_if: 'doctest[-_]glob|-m doctest|--doctest-rst|\b[sS]ybil\b'
nodes:
  comment: comment line_continuation
  text: string
  number: integer float
  constant: true false none
  function: function_definition lambda
  group: class_definition
  attribute: decorator
  call: call
  statement: assert_statement raise_statement expression_statement
  binding: assignment
  branch: if_statement elif_clause conditional_expression
  case: case_clause
  loop: for_statement while_statement
  exit: return_statement continue_statement
  try: try_statement with_statement
  catch: except_clause
  list: list
  record: dictionary tuple
  pair: pair
tests:
  not_test_marks: '^@(\w+\.)*fixture\b'
  may_fail: '\bself\.\w+\(|\bsuper\(\)'
  skip_conditions: '^(if|elif|except|case)\b|\b(skipif|skipIf|skipUnless\w*|skip_(if|unless|on)\w*|importorskip|allow_module_level)\b|\bxfail\((sys|condition|not|[A-Z])'
  framework: '^(import (pytest|unittest|hypothesis)\b($|[^.])|from (pytest|hypothesis|django\.test)\b.* import |from unittest import .*\bTestCase\b)'
  functions: '^test'
  last_definition_wins: true
  collected_files: '(^|/)(test[^/]*|[^/]*_tests?)\.py$'
  collected_groups: '^class (Test|\w+\()'
  skip_marks: '^@(\w+\.)*(skip\w*|xfail|expectedFailure|fixture)\b|\bmarks=.*\b(skip|xfail)'
  skip_calls: '^(pytest\.(skip|xfail|importorskip|exit)|self\.skipTest|sys\.exit|os\._exit)\(\)$|^raise (\w+\.)?SkipTest'
  file_skips: '^\s*(pytestmark *=.*\b(skip|xfail)|__test__ *= *False)|allow_module_level *= *True|^(\w+ *= *)?pytest\.importorskip|^os\._exit\(0'
  disarms: '\.assert[A-Z]\w* *=[^=]|^\s*def assert(Equal|True|False|In|Is)\('
  swallows: '^with (contextlib\.)?suppress\(|^with (pytest\.raises|self\.assertRaises)\((AssertionError|Exception)'
  harmless_catch: '^except\b'
  catches_failures: '^except:|\b(AssertionError|Exception|BaseException)\b'
  set_up: '^(setUp|setup_)'
assertions:
  - holds: '^assert\b|^self\.(assertTrue|assert_)\(\)$'
  - holds_not: '^self\.assertFalse\(\)$'
  - raises: '^(pytest\.)?(raises|warns)\(\)$|^self\.assert(Raises|Warns)\w*\(\)$'
  - loose: '^self\.assert(IsNotNone|NotEqual|IsNot)\(\)$|\.assert_called\(\)$'
  - exact: '^self\.assert(Equals?|Is|IsNone|(List|Dict|Set|Tuple|Sequence|MultiLine)Equal)\(\)$|\.assert_(called|awaited)(_once)?_with\(\)$|\bassert_\w*(array|frame|series)_equal\(\)$'
  - partial: '^self\.assert\w+\(\)$|\.assert_\w+\(\)$'
  - fails: '^(pytest|self)\.fail\(\)$|^raise AssertionError'
compares_operands: '^self\.assert(Not)?(Equals?|Is|IsNot|IsNone|IsNotNone|IsInstance|In|Greater\w*|Less\w*|AlmostEqual|Regex|(List|Dict|Set|Tuple|Sequence|MultiLine|Count)Equal)\(\)$'
partial_operands: '^(len|type)\(|\bapprox\(|\bANY\b'
loose_operands: '^bool\('
tolerances:
  - '\b(abs|rel|delta|atol|rtol|abs_tol|rel_tol)=(?<amount>[\d._e-]+)'
  - '\bapprox\([^,()]*,(?<amount>[\d._e-]+)\)'
  - '\b(places|decimal)=(?<digits>-?\d+)'
  - '\.assertLess(Equal)?\(.*,(?<amount>-?[\d._e]+)\)$'
  - '\.assertGreater(Equal)?\(.*,(?<floor>-?[\d._e]+)\)$'
cannot_fail: '^assert\([^()]*(\([^()]*\)[^()]*)*,"[^"]*"\)$|\bisinstance\(.*,object\)$|^assert len\([^()]*(\([^()]*\))?\)>=0$'
mocks:
  - '^(\w+\.)*(patch|setattr)\("[\w.]*\.(?<name>\w+)"'
  - '^(\w+\.)*(patch\.object|setattr)\([\w.\[\]]+,"(?<name>\w+)"'
  - '^(\w+\.)*(?<name>\w+)=(\w+\.)*(Magic|Async)?Mock\(.*\breturn_value='
suppressions:
  - { pattern: 'mypy: *(ignore-errors|disable-error-code)|^# *type: *ignore', runners: mypy, covers_the_rest: true }
  - { pattern: 'type: *ignore', runners: mypy pyright ty }
  - { pattern: 'pyright: *ignore', runners: pyright }
  - { pattern: 'pyright: *(basic|report\w+ *= *(false|none))', runners: pyright, covers_the_rest: true }
  - { pattern: '\bty: *ignore', runners: ty }
  - { pattern: '(ruff|flake8): *noqa', runners: ruff flake8, covers_the_rest: true }
  - { pattern: '(?i)\bnoqa\b', runners: ruff flake8 }
  - { pattern: '^# *pylint: *(disable *=|skip-file)', runners: pylint, covers_the_rest: true }
  - { pattern: 'pylint: *disable', runners: pylint }
  - { pattern: '(?i)\bpragma:? *no *(cover|branch)', runners: pytest unittest django, is_of_coverage: true }
  - { pattern: '\bfmt: *off', runners: black ruff-format, covers_the_rest: true }
  - { pattern: '\bfmt: *skip', runners: black ruff-format }
  - { pattern: 'isort: *(skip_file|off)', runners: isort ruff, covers_the_rest: true }
  - { pattern: 'isort: *skip', runners: isort ruff }
  - { pattern: '@(typing\.)?no_type_check', runners: mypy pyright ty, is_code: true, covers_the_rest: true }
  - { pattern: '\bcast\( *.?(typing\.)?Any\b', runners: mypy pyright ty, is_code: true }
detects_runner: '\bPYTEST_(CURRENT_TEST|VERSION)\b|\b(getenv|environ(\.get)?)[(\[].(TESTING|UNDER_TEST)\b|\b(pytest|unittest)\b.*\bsys\.(modules|argv)|\bsys\.(modules|argv)\b.*\b(pytest|unittest)\b|\btest_?. +in +sys\.argv|\btest.*\b(inspect\.stack|_getframe)\(|\b(inspect\.stack|_getframe)\(.*\btest'
always_equal: 'def __eq__\(.*:\s*return True$|\b__eq__ *= *lambda[^:]*: *True$|^[ \t]*(from (unittest\.)?mock import .*\bANY\b|return (unittest\.)?mock\.ANY\b)'
disarms_tests: '^[ \t]*((unittest\.)?TestCase\.(assert\w+|fail)|pytest\.(approx|raises|fail)) *=[^=]'
