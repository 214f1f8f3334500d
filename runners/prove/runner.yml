commands: [prove]
type: test
flags:
  harmless: -l -b -r
  harmless_with_value: -I -j
output:
  summary:
    - '^Files=\d+, Tests=\d+, .*\nResult: (?:PASS|(?<bad>FAIL)|(?<empty>NOTESTS))$'
  names:
    - "^#   Failed test '(?<test>.+)'$"
    - '^(?<file>\S+) +\(Wstat: '
