# What Gradle's test tasks print. Its samples are Gradle's.
type: test
operands: modules
output:
  in_parts: true
  summary:
    - '^> Task \S*:test(?: (?:(?<empty>NO-SOURCE|SKIPPED)|(?<bad>FAILED)|UP-TO-DATE|FROM-CACHE))?$'
    - '^(?<total>\d+) tests? completed, (?<failed>\d+) failed(?:, (?<skipped>\d+) skipped)?$'
  names:
    - '^(?<file>[\w.$]+) > (?<test>.+) FAILED$'
