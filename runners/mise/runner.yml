commands: [mise]
launches: targets
flags:
  harmless: -f --force --raw
  harmless_with_value: -j --jobs
  idle: -n tasks ls install use which where env trust
output:
  complains_within: 3
  prefix:
    - '^\[(?:test|lint|build|type|check)[\w:-]*\] '
  failure:
    - '^(?:\[(?<script>[\w:-]+)\] |mise )?ERROR task failed'
  no_start:
    - '^mise ERROR no task \S+ found'
    - '^mise ERROR .*not trusted'
