commands: [deno fmt]
type: lint
writes: true
flags:
  only_checks: --check
