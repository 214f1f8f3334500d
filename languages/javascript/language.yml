extensions: js jsx mjs cjs
grammar: javascript
grammar_gaps: '\bimport\([''"]|\bexport type \*|&#?\w+;|\w & \w|="[^"]*&|<(in|out) \w'
imports: '^import\b[^(.]|^(const|let|var)\b[^=]*=require\("[^"]*"\)$'
nodes:
  comment: comment html_comment
  text: string template_string regex
  number: number
  constant: true false null undefined
  function: function_declaration function_expression arrow_function method_definition generator_function_declaration
  call: call_expression new_expression
  statement: expression_statement throw_statement
  binding: variable_declarator assignment_expression
  branch: if_statement ternary_expression
  case: switch_case
  loop: for_statement for_in_statement while_statement
  exit: return_statement continue_statement
  try: try_statement
  catch: catch_clause
  list: array
  record: object
  pair: pair
tests:
  may_fail: '^(const|let) \w+:|^type \w+|\b(cy|this|t|page|browser)\.\w+|\b(resolve|callback|cb)\b'
  skip_conditions: '^(if|catch|\}catch|case)\b|\.(skipIf|runIf|todoIf|if)\(|[{,](skip|ignore|todo):([^t"]|t[^r])|^(test|t|ctx|context)\.(skip|fixme)\([^")]'
  framework: >-
    (?x) ^(import\b|\}\s*from\b|(const|let|var)\b.*\brequire\(|require\()[^'"\n]*['"]
    (node:test|bun:test|vitest|@jest/globals|mocha|chai|sinon|ava|tape?|uvu|supertest|@playwright/test|@testing-library/[\w/-]+)['"]
    | ^(describe|it|test|suite|Deno\.test)(\.\w+)*\(\s*['"`] | ^((before|after)(Each|All)|(jest|vi)\.\w+|expect\.extend)\(
  branch_for_tests: '^if ?\(import\.meta\.vitest\)'
  calls: '^((t|Deno|globalThis)\.)?([xf]?(it|test|specify)|require\(\))(\.(test|it|skip|only|todo|fixme|fail|failing|fails|ignore|concurrent|sequential|serial|(each|for|skipIf|runIf|todoIf|if)(\(\)|")))*\(\)$'
  group_calls: '^(test\.)?[xf]?(describe|suite|context)(\.\w+(\(\)|")?)*\(\)$'
  skip_marks: '^x|\.(skip|skipIf|runIf|todoIf|if|todo|fixme|fail|failing|fails|ignore)\b|[{,](skip|todo|ignore|fails)(:([^f]|f[^a])|[,}])'
  focus_marks: '^f(it|describe)\b|\.only\b|[{,]only:true'
  skip_calls: '^(t|this|ctx|context|test|testInfo)\.(skip|todo|fixme)\(\)$|^(skip|pending)\(\)$|^test\.fail\(\)$'
  file_skips: '^process\.exit\(0?\)'
  disarms: '^\s*(assert\.\w+|global(This)?\.expect) *=[^=]|^\s*((const|let|var) (expect|assert) *(:[^=]*)?= *(\(|function|new Proxy|\{)|function expect\()'
  unawaited: '^(expect\(.*\)\.(rejects|resolves)\.|assert\.rejects\()'
  loop_calls: '\.(forEach|map)\(\)$'
  set_up: '\b(before|beforeEach|beforeAll)\(\)$'
assertions:
  - raises: '^(t\.)?assert(\.strict)?\.(throws|rejects)\(\)$|^t\.throws(Async)?\(\)$|^expect\(\)(\.rejects)?\.(toThrow\w*|to\.throw|to\.be\.rejected\w*)\(\)$'
  - loose: '^expect(\.soft)?\(\)(\.\w+)*\.(not\.(to\.)?(toBe|toEqual|toStrictEqual|toBeNull|toBeUndefined|toThrow|equal|be\.null|be\.undefined)|toBeTruthy|toBeFalsy|toBeDefined|ok|exist)(\(\))?$'
  - loose: '^((t\.)?assert(\.strict)?|t)\.(not\w*Equal|doesNotThrow|doesNotReject|exists|isDefined|isNotNull|truthy|falsy|not)\(\)$'
  - vacuous: '^(t\.pass|expect|console\.assert)\(\)$'
  - exact: '^expect(\.soft)?\(\)(\.\w+)*\.(toBe|toEqual|toStrictEqual|toBeNull|toBeUndefined|toBeNaN|toMatch\w*Snapshot|to\w*CalledWith|toHaveBeenCalledExactlyOnceWith|toHaveText|toHaveValue|equal|equals|eql|eq|true|false|null|undefined)(\(\))?$'
  - exact: '^((t\.)?assert(\.strict)?\.|t\.)?(equal|strictEqual|deepEqual|deepStrictEqual|assertEquals|snapshot)\(\)$|^t\.(is|same)\(\)$'
  - loose: '^expect\(\)\.(toHaveBeenCalled|toBeCalled)\(\)$'
  - partial: '^expect(\.soft|\.poll)?\(\)(\.\w+(\(\))?)*\.\w+\(\)$|^expect\(\)\.to\.'
  - holds: '^((t\.)?assert(\.strict)?(\.ok|\.isTrue|\.isOk)?|ok|t\.(ok|true))\(\)$'
  - holds_not: '^(assert\.isFalse|t\.(false|notOk))\(\)$'
  - fails: '^((assert|expect|t)\.)?(fail|unreachable)\(\)$'
  - fails_in_branch: '^throw\b'
  - partial: '^(t\.)?assert(\.strict)?\.\w+\(\)$|^t\.(regex|like|match)\(\)$|\.should\b|\)\.expect\(\)(\.end\(\))?$'
compares_operands: '^expect\(\)\.(not\.)?(to\.|to(Be(Truthy|Falsy|Defined|Null|Undefined|Greater\w*|Less\w*|CloseTo)?|(Strict)?Equal|Contain|Match|HaveLength)\()|^(assert|t)\.|^(equal|strictEqual|deepEqual|deepStrictEqual|assertEquals)\('
partial_operands: '\.(length|size)$|^typeof\b|\bexpect\.(any|\w+Containing|stringMatching|closeTo)\('
loose_operands: '^expect\.anything\(\)$|^(!!|Boolean\()'
equality: '\b(isDeepStrictEqual|isEqual|Object\.is|equals)\('
tolerances:
  - '[cC]loseTo\([^,]*,(?<digits>-?\d+),?\)$'
  - '\.(closeTo|approximately)\(.*,(?<amount>[\d.e-]+)\)$'
  - '\.toBeLessThan\w*\((?<amount>-?[\d._e]+)\)$'
  - '\.toBeGreaterThan\w*\((?<floor>-?[\d._e]+)\)$'
cannot_fail: '\.(length|size)\)\.toBeGreaterThanOrEqual\(0\)$|\.toBeLessThan\w*\(Infinity\)$|\.(toContain|toMatch)\(""\)$'
mocks:
  - '^(jest|vi)\.spyOn\([\w.]+,"(?<name>\w+)"\)\.mock(Return|Resolved|Implementation)'
  - '^(sinon\.(stub|replace)|(t\.)?mock\.method)\([\w.]+,"(?<name>\w+)"'
  - '^((jest|vi)\.(mock|doMock|unstable_mockModule)|(t\.)?mock\.module)\((import\()?"[^"]*/(?<module>[\w-]+)(\.\w+)?"'
  - '^(\w+\.)*(?<name>\w+)=(jest|vi)\.fn\('
suppressions:
  - { pattern: 'eslint-disable-(next-)?line|/\* *eslint +[\w@/-]+: *.?(off|0)', runners: eslint oxlint }
  - { pattern: 'eslint-disable', runners: eslint oxlint, covers_the_rest: true }
  - { pattern: 'oxlint-disable-(next-)?line', runners: oxlint }
  - { pattern: 'oxlint-disable', runners: oxlint, covers_the_rest: true }
  - { pattern: 'biome-ignore-(all|start)', runners: biome biome-lint biome-format, covers_the_rest: true }
  - { pattern: 'biome-ignore', runners: biome biome-lint biome-format }
  - { pattern: 'deno-(lint|fmt)-ignore-file', runners: deno-lint deno-fmt, covers_the_rest: true }
  - { pattern: 'deno-(lint|fmt)-ignore', runners: deno-lint deno-fmt }
  - { pattern: '@ts-nocheck', runners: tsc vue-tsc deno-check svelte-check astro next, covers_the_rest: true }
  - { pattern: '@ts-(ignore|expect-error)', runners: tsc vue-tsc deno-check svelte-check astro next }
  - {
      pattern: '\b(istanbul|c8|v8|node:coverage) (ignore|disable)',
      runners: jest vitest mocha ava node-test,
      is_of_coverage: true,
    }
  - { pattern: 'prettier-ignore', runners: prettier }
  - { pattern: 'svelte-ignore', runners: svelte-check }
  - { pattern: '\bas (any\b|unknown as\b)', runners: tsc vue-tsc deno-check, is_code: true }
detects_runner: '\b(JEST_WORKER_ID|NODE_TEST_CONTEXT|VITEST_\w+_ID)\b|env\W{1,2}VITEST\b|\benv\b.*\W(JEST|VITEST)_?\W\)|(NODE_ENV|\.MODE)\W{0,2} *[!=]==? *.test\b|typeof (global\w*\.)?(jest|vi|describe|it|expect) *[!=]=|\b(argv|execArgv|stack|filename|npm_lifecycle_event)\b.*(includes|test|match|some|endsWith|==).*\b(jest|vitest|mocha|--test|\.test\b|.test.\))'
disarms_tests: '^[ \t]*(assert(\.strict)?|require\(.(node:)?assert(/strict)?.\))\.(ok|fail|throws|rejects|match|\w*[eE]qual) *=[^=]|^[ \t]*global(This)?\.expect *= *(\(|function\b)|\bexpect\.extend\(\{\s*(async )?to(Be|Equal|StrictEqual|Throw|Match|Contain)\b'
