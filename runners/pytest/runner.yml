commands: [pytest, py.test, hatch test]
languages: python c rust
type: test
includes: [unittest]
flags_variable: PYTEST_ADDOPTS
started_by: pytest.main
flags:
  updates_snapshots: --snapshot-update --force-regen
  harmless: >-
    -x -s -l -q -v --exitfirst --showlocals --no-header --no-summary --disable-warnings --disable-pytest-warnings --ff
    --failed-first --nf --full-trace --no-cov --cov-branch --cov-append --cache-clear --strict-markers --reuse-db
    --create-db --no-migrations --nomigrations --pyargs --continue-on-collection-errors --strict-config --no-cov-on-fail
    --disable-plugin-autoload --instafail --stepwise-reset
  harmless_with_value: >-
    -p -o -n -r --tb --maxfail --timeout --durations --cov --cov-report --cov-config --junitxml --junit-xml --import-mode
    --basetemp --capture --reruns --asyncio-mode --log-* --rootdir --color --dist --ds --numprocesses --show-capture
    --durations-min --reruns-delay --timeout-method --code-highlight --html
  names: -k
  excludes: --deselect --ignore --ignore-glob
  narrows: --lf --last-failed --sw --stepwise --testmon
  narrows_with_value: -m
  demands: --doctest-modules
  demands_with_value: --cov-fail-under -c -W
  idle: --collect-only --co --fixtures --markers --setup-plan --setup-only
  denies_flaky: --fail-on-flaky
  thresholds: --cov --cov-fail-under
output:
  summary:
    - '^[.sxX]*\.[.sxX]* +\[100%\]\s*\z' # With -qq, which prints more only if something failed.
    - '^(?:=+ )?(?:(?:(?<failed>\d+) failed|(?<passed>\d+) passed|(?<skipped>\d+) skipped|(?<skipped_deselected>\d+) deselected|(?<skipped_xfailed>\d+) xfailed|(?<passed_xpassed>\d+) xpassed|(?<failed_errors>\d+) errors?|\d+ (?:pytest-)?warnings?|(?<flaky>\d+) rerun|\d+ subtests [a-z]+)(?:, )?)+ in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$'
    - '^(?:=+ )?(?<empty>no tests ran) in [\d.]+(?:s| seconds)(?: =+)?$'
  failure:
    - '^(?:FAILED|ERROR) (?<file>[^\s:]+\.py)(?:::(?<test>[^\s\[]+(?:\[.*?\])?))?(?: - .*)?$'
    - '^(?<file>[^\s:]+\.py)::(?<test>\S+) (?:FAILED|ERROR)\b'
    - '^=+ (?:FAILURES|ERRORS) =+$'
  other_failure:
    - '^FAIL Required test coverage'
    - '^!+ (?:KeyboardInterrupt|_pytest\.outcomes\.Exit)'
    - '^ImportError while loading conftest'
    - '^INTERNALERROR>'
  names:
    - '^___+ ERROR collecting (?<file>\S+) _+$'
    - '^___+ (?:ERROR at \w+ of )?(?<test>[\w.]+(?:\[.*\])?) _+$'
  stopped_early:
    - '^!+ (?:stopping after \d+ failures|Interrupted: )'
  no_start:
    - '^ERROR: (?:file or directory not found|file not found|not found): '
    - '^ERROR: usage: '
  when_failing:
    - "FAILED §.py::§\n1 failed«, 2 passed» in 0.05s"
    - "ERROR §.py\n«2 passed, »1 error in 0.05s"
  when_broken:
    - ImportError while loading conftest
