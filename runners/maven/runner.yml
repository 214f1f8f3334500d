commands: [mvn, mvnw]
launches: targets
targets:
  types: { package: build, install: build, test-compile: build }
  only_compile: compile* test-compile
  compile_first: test verify package install
flags:
  skips_tests: -DskipTests -Dmaven.test.skip
  harmless: -B -o -U -e -X -am -ntp -fae -V --batch-mode --no-transfer-progress --also-make -DfailIfNoTests -Dsurefire.failIfNoSpecifiedTests
  harmless_with_value: -f --file -T -s
  names: -Dtest -Dit.test
  narrows: -DskipTests -DskipITs -Dmaven.test.skip
  narrows_with_value: -pl --projects -rf --resume-from -Dgroups -DexcludedGroups
  demands_with_value: -P
  ignores_failures: -Dmaven.test.failure.ignore -DtestFailureIgnore -fn --fail-never
  idle: -v
  quiet: -q --quiet
  synonyms: --projects=-pl
output:
  complains_within: 3
  summary:
    - '^\[INFO\] BUILD SUCCESS$'
  failure:
    - '^\[INFO\] BUILD FAILURE$'
    - '^\[ERROR\] (?:Failed to execute goal|\[Help \d+\] |  mvn <args> -rf)'
    - '^\[ERROR\] (?<file>\S+\.(?:java|kt)):\[\d+,\d+\] '
  no_tests:
    - '^\[INFO\] (?:No tests to run|Tests are skipped)\.$'
  no_start:
    - 'there is no POM in this'
    - '^\[ERROR\] Unknown lifecycle phase '
    - 'No tests were executed!|No tests matching pattern '
