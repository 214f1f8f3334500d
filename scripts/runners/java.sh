# Java, offline. Debian has maven, junit4, libsurefire-java, libmaven-compiler-plugin-java and
# libmaven-resources-plugin-java; conda-forge has gradle.

debian_maven_repo=/usr/share/maven-repo

# java_tests <folder of the first class> <folder of the second> [line added to the second]
java_tests() {
  write "$1/src/test/java/demo/GoodTest.java" 'package demo;' 'import org.junit.*;' 'public class GoodTest {' \
    '  @Test public void adds() {}' '  @Ignore @Test public void divides() {}' '}'
  write "$2/src/test/java/demo/MoreTest.java" 'package demo;' 'import org.junit.*;' 'public class MoreTest {' \
    '  @Test public void multiplies() {}' "${3:-}" '}'
}
java_failing='  @Test public void subtracts() { Assert.assertEquals(0, 2 - 1); }'
java_throwing='  @Test public void subtracts() { throw new IllegalStateException("no"); }'
java_broken='  int one = "";'

# pom <folder> <name> [more XML]
pom() {
  write "$1/pom.xml" <<XML
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>demo</groupId><artifactId>$2</artifactId><version>1.0</version>
  ${3:-}
  <properties>
    <maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
  </dependencies>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
  </plugins></build>
</project>
XML
}

tool_maven() {
  needs mvn
  local failed
  failed=$(one_failed subtracts)
  cp -rL "$debian_maven_repo" "$scratch/maven-repo" 2> /dev/null
  write .mvn/maven.config --offline "-Dmaven.repo.local=$scratch/maven-repo"
  pom . demo
  record empty "$NO_TESTS" 'mvn test'
  java_tests . .
  record passed "$PASSED" 'mvn test'
  record passed-batch "$PASSED" 'mvn -B test'
  record passed-quiet "$PASSED" 'mvn -q test'
  record passed-compile '{}' 'mvn compile'
  record empty-skip-tests "$NO_TESTS" 'mvn test -DskipTests'
  record empty-skipped "$ALL_SKIPPED" "mvn test -Dtest='GoodTest#divides'"
  record empty-filter "$NO_TESTS" 'mvn test -Dtest=Nothing'
  record usage '{}' 'mvn --no-such-flag'
  record usage-missing '{}' 'mvn nothing'
  java_tests . . "$java_failing"
  record failed "$failed" 'mvn test'
  record failed-quiet "$failed" 'mvn -q test'
  record failed-ignored "$failed" 'mvn test -Dmaven.test.failure.ignore'
  java_tests . . "$java_throwing"
  record failed-error "$failed" 'mvn test'
  java_tests . . "$java_broken"
  record failed-build "$(fault_in MoreTest.java)" 'mvn test'
  rm -rf src target
  pom . demo '<packaging>pom</packaging><modules><module>one</module><module>two</module></modules>'
  pom one one
  pom two two
  java_tests one two
  record passed-modules "$PASSED" 'mvn test'
  java_tests one two "$java_failing"
  record failed-modules "$failed" 'mvn test'
}

tool_gradle() {
  needs gradle
  local failed
  failed=$(one_failed subtracts)
  export GRADLE_USER_HOME=$scratch/gradle
  write gradle.properties 'org.gradle.welcome=never'
  write settings.gradle "rootProject.name = 'demo'"
  write build.gradle "plugins { id 'java' }" "repositories { maven { url = 'file://$debian_maven_repo' } }" \
    "dependencies { testImplementation 'junit:junit:4.x' }"
  # Stops the daemon of this user home only.
  trap 'gradle --stop > /dev/null' EXIT
  record empty "$NO_TESTS" 'gradle test'
  java_tests . .
  record passed "$PASSED" 'gradle test'
  record passed-cached "$PASSED" 'gradle test'
  record passed-quiet "$PASSED" 'gradle -q cleanTest test'
  record passed-build "$PASSED" 'gradle clean build'
  record empty-skipped "$ALL_SKIPPED" 'gradle test --tests GoodTest.divides'
  record empty-filter "$NO_TESTS" 'gradle test --tests Nothing'
  record usage '{}' 'gradle --no-such-flag'
  record usage-missing '{}' 'gradle nothing'
  java_tests . . "$java_failing"
  record failed "$failed" 'gradle test'
  record failed-quiet "$failed" 'gradle -q test'
  echo "test { testLogging { events 'passed', 'skipped', 'failed' } }" >> build.gradle
  record failed-verbose "$failed" 'gradle test'
  java_tests . .
  record passed-verbose "$PASSED" 'gradle test'
  java_tests . . "$java_broken"
  record failed-build "$(fault_in MoreTest.java)" 'gradle test'
}
