marks: [pom.xml]
code: [src/main]
values:
  java: { from: { files: pom.xml, with: '(?:release|source|java\.version)>([2-9]\d)<' }, or: '17' }
managers:
  - when: [mvnw]
    words: { mvn: ./mvnw }
    github: &setup_java |
      - uses: actions/setup-java@be666c2fcd27ec809703dec50e508c2fdc7f6654 # v5.2.0
        with:
          distribution: temurin
          java-version: '{java}'
    debian: [default-jdk-headless]
  - words: { mvn: mvn }
    github: *setup_java
    debian: [default-jdk-headless, maven]
checks:
  test:
    # Failsafe's tests run after `test`, and a module's test-jar is only made then.
    - { run: '{mvn} -B verify', when: [{ files: '**/pom.xml', with: 'maven-failsafe-plugin|test-jar' }] }
    - run: '{mvn} -B test'
