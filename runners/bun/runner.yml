like: npm
commands: [bun]
output:
  # All but exit code 2, for which the runners that use it print an error of their own.
  complains_within: 2
  prefix:
    - '^[\w@./-]+ (?:test|lint|build|type|check)[\w:-]*: '
  failure:
    - '^error: (?:script )?"(?<script>[^"]+)" (?:exited with code|was terminated)'
    - '^Exited with code [1-9]'
  no_tests:
    - '^error: No packages matched the filter'
  no_start:
    - 'Script not found "(?<name>[^"]+)"'
