like: npm
commands: [pnpm]
flags:
  # Its `-w` is the workspace's root, and takes no value.
  packages: --filter -F
  harmless: >-
    -w --workspace-root --if-present --run --runInBand -i --watch --watchAll --no-watch --passWithNoTests --forceExit
    --detectOpenHandles --noEmit --pretty --cache --no-bail --stream --parallel --sequential --force --headed --unsafe
    --no-watchman --no-watchAll --no-file-parallelism --aggregate-output
output:
  complains_within: 4
  prefix:
    - '^[\w@./-]+ (?:test|lint|build|type|check)[\w:-]*: '
  failure:
    - '^\W*(?:Error: )?(?:ELIFECYCLE|ERR_PNPM_RECURSIVE_(?:RUN_FIRST_FAIL|EXEC_FIRST_FAIL|FAIL))'
  no_tests:
    - '^No projects matched the filters in '
  no_start:
    - 'This project is configured to use '
    - 'Missing script: (?<name>\S+)'
    - 'None of the selected packages has a '
    - 'ERR_PNPM_(?:NO_IMPORTER_MANIFEST|NO_PKG_MANIFEST|UNSUPPORTED_ENGINE|ABORTED_REMOVE_MODULES_DIR|VERIFY_DEPS_BEFORE_RUN)'
