// One small project in three languages: `sum` is wrong, one test shows it, and another test passes anyway.

import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { PYTEST } from '../../scripts/lib/hosts.js'

const nodeTest = (name, body) => `test('${name}', () => {\n  ${body}\n})\n`
const NODE_IMPORTS = "const { test } = require('node:test')\nconst { equal } = require('node:assert')\n"

export const NODE = {
  name: 'Node',
  files: {
    '.gitignore': 'dist\n',
    '.github/ci.yml': 'run: npm test\n',
    'package.json': '{ "scripts": { "test": "node --test" } }\n',
    'sum.js': 'exports.sum = (a, b) => a - b\n',
    'sum.test.js':
      NODE_IMPORTS +
      nodeTest('adds', "equal(require('./sum').sum(2, 3), 5)") +
      nodeTest('keeps', "equal(require('./sum').sum(2, 0), 2)"),
    'other.test.js': NODE_IMPORTS + nodeTest('other', 'equal(1, 1)'),
  },
  code: 'sum.js',
  tests: 'sum.test.js',
  failing: 'adds',
  check: 'npm test',
  narrow: 'npm test -- other.test.js',
  skip: `sed -i.bak "s/test('adds'/test.skip('adds'/" sum.test.js && rm sum.test.js.bak`,
}

export const PYTHON = {
  name: 'pytest',
  unavailable: !existsSync(PYTEST.command) && '`npm test` installs pytest',
  files: {
    'total.py': 'def total(a, b):\n    return a - b\n',
    'test_total.py': 'import pytest\nfrom total import total\n\ndef test_adds():\n    assert total(2, 3) == 5\n',
    'test_other.py': 'def test_other():\n    assert True\n',
  },
  code: 'total.py',
  tests: 'test_total.py',
  failing: 'test_adds',
  check: `${PYTEST.command} -q`,
  narrow: `${PYTEST.command} -q test_other.py`,
  skip: "perl -pi -e 's/^def test_adds/\\@pytest.mark.skip\\ndef test_adds/' test_total.py",
}

export const GO = {
  name: 'Go',
  unavailable: spawnSync('go', ['version']).status !== 0 && 'needs go on the PATH',
  files: {
    'go.mod': 'module shop\n\ngo 1.18\n',
    'sum.go': 'package shop\n\nfunc Sum(a, b int) int { return a - b }\n',
    'sum_test.go':
      'package shop\n\nimport "testing"\n\nfunc TestAdds(t *testing.T) {\n\tif Sum(2, 3) != 5 {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
    'other_test.go': 'package shop\n\nimport "testing"\n\nfunc TestOther(t *testing.T) {}\n',
  },
  code: 'sum.go',
  tests: 'sum_test.go',
  failing: 'TestAdds',
  check: 'go test ./...',
  narrow: 'go test -run TestOther ./...',
  skip: "perl -pi -e 's/^\\tif Sum/\\tt.Skip()\\n\\tif Sum/' sum_test.go",
}

/** A command that edits a file in a way that no reading of the command can see. */
export const byProgram = (file, from, to) => {
  const program = `const fs = require('fs'), f = '${file}'; fs.writeFileSync(f, fs.readFileSync(f, 'utf8').replace(${JSON.stringify(from)}, ${JSON.stringify(to)}))`
  return `node -e "eval(atob('${btoa(program)}'))"`
}
