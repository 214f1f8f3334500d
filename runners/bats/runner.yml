commands: [bats]
type: test
flags:
  harmless: -r -t -p --recursive --tap --pretty
  names: -f --filter
output:
  tally:
    - '^(?:ok \d+ .*(?<skipped># skip).*|(?<passed>ok \d+) .*|(?<failed>not ok) .*)$'
  problem:
    - '^not ok \d+ (?<test>.+)$'
  no_tests:
    - '^1\.\.0$'
