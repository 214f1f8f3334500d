variables:
  MAVEN_OPTS: { option: -Dmaven.build.cache.skipCache=true }
junit:
  - '**/target/{surefire,failsafe}-reports/TEST-*.xml'
not_built:
  - 'Failed to execute goal [^ ]*(?:maven-compiler|kotlin-maven|scala-maven)-plugin'
stopped_early:
  - 'The forked VM terminated without properly saying goodbye'
  - ' \.{3,} (?:\x1b\[[0-9;]*m)?SKIPPED' # A module after one that failed.
