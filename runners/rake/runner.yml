commands: [rake]
launches: targets
flags:
  harmless: --trace
  idle: -n -T --tasks
output:
  complains_within: 5
  failure:
    - '^rake aborted!$'
  no_start:
    - "^Don't know how to build task '(?<name>[^']+)'"
