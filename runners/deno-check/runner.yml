commands: [deno check]
type: typecheck
output:
  silent_on_success: true
  failure:
    - '^TS\d+ \[ERROR\]: '
  problem:
    - '^error: Type checking failed'
  names:
    - '^ +at file://(?<file>\S+?):\d+:\d+$'
