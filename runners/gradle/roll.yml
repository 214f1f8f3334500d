variables:
  GRADLE_OPTS: { option: -Dorg.gradle.caching=false }
junit:
  - '**/build/test-results/**/TEST-*.xml'
# No variable turns off the up-to-date check, and ./gradlew is not found through PATH.
trusts_old_reports: true
not_built:
  - "Execution failed for task '[^' ]*:compile[0-9A-Za-z]*'"
stopped_early:
  - "Process 'Gradle Test Executor [0-9]+' finished with non-zero exit value"
  - "Execution failed for task ':[^' ]+:[^' :]+'" # In one project of several.
