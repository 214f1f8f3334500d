# Python. Each tool comes from the PyPI package of its name, unless a comment says otherwise.

pytest_project() {
  write test_good.py <<'PY'
import pytest

def test_adds():
    assert 1 + 1 == 2

@pytest.mark.skip(reason="later")
def test_divides():
    pass
PY
  write test_more.py 'def test_multiplies():' '    assert 2 * 2 == 4'
}
pytest_break() { printf '\ndef test_subtracts():\n    assert 2 - 1 == 0\n' >> test_more.py; }

# Also pytest-cov and pytest-xdist. pytest3 and pytest4, if on PATH, are pytest 3.10 and 4.6.
tool_pytest() {
  needs pytest
  local failed old
  failed=$(one_failed test_subtracts)
  record empty "$NO_TESTS" 'pytest'
  record empty-quiet "$NO_TESTS" 'pytest -q'
  pytest_project
  write calc.py 'def unused():' '    return 1'
  record passed "$PASSED" 'pytest'
  record passed-quiet "$PASSED" 'pytest -q'
  record passed-very-quiet "$PASSED" 'pytest -qq'
  record passed-verbose "$PASSED" 'pytest -v'
  record passed-colour "$PASSED" 'pytest --color=yes'
  record passed-xdist "$PASSED" 'pytest -n 2'
  record passed-coverage "$PASSED" 'pytest --cov=. --cov-fail-under=10'
  record failed-coverage "$PASSED" 'pytest --cov=. --cov-fail-under=100'
  record empty-filter '{"passed":0,"failed":0}' 'pytest -k nothing'
  record empty-skipped "$ALL_SKIPPED" 'pytest test_good.py::test_divides'
  record empty-collect-only '{"passed":0,"failed":0}' 'pytest --collect-only -q'
  record usage '{}' 'pytest --no-such-flag'
  record usage-missing '{}' 'pytest test_nothing.py'
  pytest_break
  record failed "$failed" 'pytest'
  record failed-quiet "$failed" 'pytest -q'
  record failed-very-quiet "$failed" 'pytest -qq'
  record failed-verbose "$failed" 'pytest -v'
  record failed-first "$failed" 'pytest -x'
  record failed-colour "$failed" 'pytest --color=yes'
  record failed-xdist "$failed" 'pytest -n 2'
  record failed-report-all "$failed" 'pytest -rA --tb=short'
  pytest_project
  write test_extra.py 'def test_connects(missing_fixture):' '    pass'
  record failed-fixture '{"passed":2,"skipped":1,"failing":["test_connects"]}' 'pytest -q'
  write test_extra.py <<'PY'
import warnings
import pytest

@pytest.mark.xfail
def test_known():
    warnings.warn("old", DeprecationWarning)
    assert False
PY
  record passed-xfail '{"passed":2,"failed":0}' 'pytest'
  write test_extra.py 'import missing_module'
  record failed-collection "$(fault_in test_extra.py)" 'pytest'
  record failed-collection-quiet "$(fault_in test_extra.py)" 'pytest -q'
  mv test_extra.py conftest.py
  record failed-conftest "$(fault_in conftest.py)" 'pytest'
  rm conftest.py
  for old in 3 4; do
    (
      use_as pytest pytest$old || exit
      pytest_project
      record passed-v$old "$PASSED" 'pytest'
      record passed-quiet-v$old "$PASSED" 'pytest -q'
      record empty-v$old '{"passed":0,"failed":0}' 'pytest -k nothing'
      record empty-skipped-v$old "$ALL_SKIPPED" 'pytest test_good.py::test_divides'
      pytest_break
      record failed-v$old "$failed" 'pytest'
      record failed-quiet-v$old "$failed" 'pytest -q'
      record failed-report-all-v$old "$failed" 'pytest -rA'
      write test_extra.py 'import missing_module'
      record failed-collection-v$old "$(fault_in test_extra.py)" 'pytest'
      rm test_extra.py
    )
  done
}

# unittest_project <module that has TestCase>
unittest_project() {
  write test_good.py <<PY
import unittest
from $1 import TestCase

class GoodTest(TestCase):
    def test_adds(self):
        self.assertEqual(1 + 1, 2)

    @unittest.skip("later")
    def test_divides(self):
        pass
PY
  write test_more.py <<PY
import unittest
from $1 import TestCase

class MoreTest(TestCase):
    def test_multiplies(self):
        self.assertEqual(2 * 2, 4)
PY
}

# unittest_cases <command> <module that has TestCase> <verbose flag>
unittest_cases() {
  local run=$1 module=$2 verbose=$3 failed
  failed=$(one_failed test_subtracts)
  with_test() { unittest_project "$module" && printf '    %s\n' "$@" >> test_more.py; }
  record empty "$NO_TESTS" "$run"
  unittest_project "$module"
  record passed "$PASSED" "$run"
  record passed-verbose "$PASSED" "$run $verbose"
  record empty-skipped "$ALL_SKIPPED" "$run test_good.GoodTest.test_divides"
  record usage '{}' "$run --no-such-flag"
  with_test 'def test_subtracts(self):' '    self.assertEqual(2 - 1, 0)'
  record failed "$failed" "$run"
  record failed-verbose "$failed" "$run $verbose"
  with_test 'def test_subtracts(self):' '    raise ValueError("no")'
  record failed-error "$failed" "$run"
  with_test '@unittest.expectedFailure' 'def test_subtracts(self):' '    self.assertEqual(2 - 1, 0)'
  record passed-expected-failure '{"passed":2,"failed":0}' "$run"
  with_test '@unittest.expectedFailure' 'def test_subtracts(self):' '    pass'
  record failed-unexpected-success "$failed" "$run"
  unittest_project "$module"
  write test_extra.py 'import missing_module'
  record failed-import '{"passed":2,"skipped":1,"failing":["test_extra"]}' "$run"
}

# Comes with Python.
tool_unittest() {
  needs python
  unittest_cases 'python -m unittest' unittest -v
  use_as python python3.13 || return
  record empty-skipped-v3.13 "$ALL_SKIPPED" 'python -m unittest test_good.GoodTest.test_divides'
  rm test_*.py
  record empty-v3.13 "$NO_TESTS" 'python -m unittest'
}

tool_django() {
  needs django-admin python
  django-admin startproject demo .
  write demo/settings.py 'SECRET_KEY = "demo"' \
    'DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}'
  unittest_cases 'python manage.py test' django.test '-v 2'
}

tool_tox() {
  needs tox pytest
  write tox.ini '[tox]' 'env_list = unit, lint' 'no_package = true' \
    '[testenv]' 'allowlist_externals = pytest' 'commands = pytest -q {posargs}' \
    '[testenv:lint]' 'commands = python -c "print(1)"'
  record empty "$NO_TESTS" 'tox -e unit'
  pytest_project
  record passed "$PASSED" 'tox'
  record passed-quiet "$PASSED" 'tox -q'
  record passed-parallel "$PASSED" 'tox -p'
  record empty-skipped "$ALL_SKIPPED" 'tox -e unit -- test_good.py::test_divides'
  record usage '{}' 'tox --no-such-flag'
  record usage-missing '{}' 'tox -e nothing'
  pytest_break
  record failed "$(one_failed test_subtracts)" 'tox'
  record failed-one "$(one_failed test_subtracts)" 'tox -e unit'
}

# SymPy's own runner only finds tests inside the package, so it runs in a copy.
# sympy.test() hands over to pytest, and needs hypothesis.
tool_sympy() {
  needs python
  local package
  package=$(python -c 'import sympy; print(sympy.__path__[0])') || return
  cp -r "$package" .
  # What bin/test in SymPy's repository does.
  write bin/test <<'PY'
#!/usr/bin/env python
import argparse, sys
sys.path.insert(0, ".")
from sympy.testing.runtests import test
parser = argparse.ArgumentParser()
parser.add_argument("-v", action="store_true")
parser.add_argument("paths", nargs="*")
args = parser.parse_args()
sys.exit(not test(*args.paths, verbose=args.v))
PY
  chmod +x bin/test
  write sympy/demo/tests/test_good.py 'def test_adds():' '    assert 1 + 1 == 2' \
    'def test_multiplies():' '    assert 2 * 2 == 4'
  write sympy/demo/tests/test_later.py 'from sympy.testing.pytest import skip' \
    'def test_divides():' '    skip("later")'
  record passed "$PASSED" 'bin/test sympy/demo'
  record passed-verbose "$PASSED" 'bin/test -v sympy/demo'
  record empty "$NO_TESTS" 'bin/test sympy/nothing'
  record empty-skipped "$ALL_SKIPPED" 'bin/test sympy/demo/tests/test_later.py'
  write sympy/demo/tests/test_more.py 'def test_subtracts():' '    assert 2 - 1 == 0'
  record failed "$(one_failed test_subtracts)" 'bin/test sympy/demo'
  record failed-verbose "$(one_failed test_subtracts)" 'bin/test -v sympy/demo'
  record failed-call "$(one_failed test_subtracts)" "python -c \"import sympy; sympy.test('sympy/demo')\""
  record failed-call-own "$(one_failed test_subtracts)" "python -c \"from sympy.testing.runtests import test; test('sympy/demo')\""
  write sympy/demo/tests/test_more.py 'def test_subtracts():' '    raise ValueError("no")'
  record failed-exception "$(one_failed test_subtracts)" 'bin/test sympy/demo'
  write sympy/demo/tests/test_more.py 'import missing_module'
  record failed-import "$(fault_in test_more.py)" 'bin/test sympy/demo'
}

python_good() { write good.py '"""Good."""' '' 'ANSWER: int = 1'; }

tool_mypy() {
  needs mypy
  record empty '{}' 'mypy .'
  python_good
  record passed '{}' 'mypy .'
  record usage '{}' 'mypy --no-such-flag'
  write bad.py 'def untyped():' '    a: int = 1'
  record passed-notes '{}' 'mypy .'
  write bad.py 'a: int = "x"'
  record failed "$(fault_in bad.py)" 'mypy .'
  record failed-pretty "$(fault_in bad.py)" 'mypy --pretty .'
  write bad.py 'def broken_function(:'
  record failed-syntax "$(fault_in bad.py)" 'mypy .'
}

tool_pyright() {
  needs pyright
  export PYRIGHT_PYTHON_IGNORE_WARNINGS=1
  python_good
  record passed '{}' 'pyright'
  record usage '{}' 'pyright --no-such-flag'
  write bad.py '1 == 2'
  record passed-warnings '{}' 'pyright'
  record failed-warnings "$(fault_in bad.py)" 'pyright --warnings'
  write bad.py 'a: int = "x"'
  record failed "$(fault_in bad.py)" 'pyright'
}

tool_ruff() {
  needs ruff
  record empty '{}' 'ruff check .'
  python_good
  record passed '{}' 'ruff check .'
  record unchanged '{}' 'ruff check --fix .'
  record usage '{}' 'ruff check --no-such-flag'
  write bad.py 'import os'
  record failed "$(fault_in bad.py)" 'ruff check .'
  record failed-concise "$(fault_in bad.py)" 'ruff check --output-format concise .'
  record failed-quiet "$(fault_in bad.py)" 'ruff check -q .'
  record changed '{}' 'ruff check --fix .'
  write bad.py 'import os' '' 'missing()'
  record failed-fix "$(fault_in bad.py)" 'ruff check --fix .'
  write bad.py 'def broken(:'
  record failed-syntax "$(fault_in bad.py)" 'ruff check .'
}

# python_formatter <command> <flag that only checks> <untidy line…>
python_formatter() {
  local run=$1 check=$2
  shift 2
  record empty '{}' "$run $check ."
  python_good
  record passed '{}' "$run $check ."
  record unchanged '{}' "$run ."
  record usage '{}' "$run --no-such-flag ."
  write bad.py "$@"
  record failed "$(fault_in bad.py)" "$run $check ."
  record failed-diff "$(fault_in bad.py)" "$run $check --diff ."
  record changed '{}' "$run ."
}

tool_ruff-format() {
  needs ruff
  python_formatter 'ruff format' --check 'a=1'
  write bad.py 'def broken(:'
  record failed-syntax "$(fault_in bad.py)" 'ruff format .'
}

tool_black() {
  needs black
  python_formatter black --check 'a=1'
  write bad.py 'def broken(:'
  record failed-syntax "$(fault_in bad.py)" 'black .'
}

tool_isort() {
  needs isort
  python_formatter isort --check-only 'import sys' 'import os'
}

tool_flake8() {
  needs flake8
  python_good
  record passed '{}' 'flake8'
  record passed-count '{}' 'flake8 --count'
  record usage '{}' 'flake8 --no-such-flag'
  write bad.py 'import os'
  record failed "$(fault_in bad.py)" 'flake8'
  record failed-count "$(fault_in bad.py)" 'flake8 --count --statistics'
}

tool_pylint() {
  needs pylint
  export PYLINTHOME=$scratch/pylint
  python_good
  record passed '{}' 'pylint good.py'
  record usage '{}' 'pylint --no-such-flag good.py'
  write bad.py '"""Bad."""' 'import os'
  record failed-warnings "$(fault_in bad.py)" 'pylint good.py bad.py'
  record passed-warnings '{}' 'pylint --fail-under=4 good.py bad.py'
  write bad.py '"""Bad."""' 'missing()'
  record failed "$(fault_in bad.py)" 'pylint good.py bad.py'
  record failed-errors-only "$(fault_in bad.py)" 'pylint -E good.py bad.py'
}

tool_pre-commit() {
  needs pre-commit flake8 black git
  export PRE_COMMIT_HOME=$scratch/pre-commit
  write .pre-commit-config.yaml <<'YAML'
repos:
  - repo: local
    hooks:
      - { id: flake8, name: flake8, entry: flake8, language: system, types: [python] }
      - { id: black, name: black, entry: black, language: system, types: [python] }
      - { id: styles, name: styles, entry: cat, language: system, types: [css] }
YAML
  python_good
  git init -q .
  record empty-skipped '{}' 'pre-commit run'
  git add .
  record passed '{}' 'pre-commit run --all-files'
  record usage '{}' 'pre-commit run --no-such-flag'
  write bad.py 'import os'
  git add .
  record failed "$(fault_in bad.py)" 'pre-commit run --all-files'
  write bad.py "a = 'x'"
  record failed-modified "$(fault_in bad.py)" 'pre-commit run --all-files'
}
