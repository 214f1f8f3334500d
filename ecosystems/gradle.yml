marks: ['{settings,build}.gradle{,.kts}']
# A project that can be built with either needs only one run.
unless: [pom.xml]
code: [src/main]
values:
  java:
    from: { files: '**/build.gradle{,.kts}', with: '(?:JavaLanguageVersion\.of\(|jvmToolchain\(|VERSION_)([2-9]\d)' }
    or: '17'
managers:
  - when: [gradlew]
    words: { gradle: ./gradlew }
    github: &setup_java |
      - uses: actions/setup-java@be666c2fcd27ec809703dec50e508c2fdc7f6654 # v5.2.0
        with:
          distribution: temurin
          java-version: '{java}'
    debian: [default-jdk-headless]
  - words: { gradle: gradle }
    github: *setup_java
    debian: [default-jdk-headless, gradle]
checks:
  # A daemon would outlive the run, and without `cleanTest` Gradle may answer UP-TO-DATE.
  test: [{ run: '{gradle} --no-daemon --continue cleanTest test' }]
