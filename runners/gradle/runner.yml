commands: [gradle, gradlew]
launches: targets
targets:
  types: { check: test, testClasses: build }
  after_project: true
  only_compile: compile* testClasses
  compile_first: test check build
flags:
  harmless: -i -s -S --info --stacktrace --no-daemon --daemon --continue --rerun --rerun-tasks --parallel --build-cache --no-build-cache
  harmless_with_value: --console --warning-mode --max-workers
  names: --tests
  narrows_with_value: -x --exclude-task
  demands_with_value: -P
  folder: -p --project-dir
  idle: -m -v
  synonyms: --exclude-task=-x
output:
  complains_within: 5
  summary:
    - '^BUILD SUCCESSFUL in '
  failure:
    - '^BUILD FAILED in '
    - '^FAILURE: Build (?:failed|completed with)'
  problem:
    - '^(?<file>\S+\.java):\d+: error: '
  no_start:
    - '^Task ''\S+'' not found in '
    - '^> No tests found for given includes'
