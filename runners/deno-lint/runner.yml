commands: [deno lint]
type: lint
flags:
  fixes: --fix
output:
  summary:
    - '^(?:Found (?<failed>\d+) problems?.*\n)?Checked \d+ files?$'
  summary_lead: 1
  names:
    - '^ *--> (?<file>\S+?):\d+:\d+$'
