like: npm
commands: [yarn]
output:
  summary:
    - '^Done in [\d.]+m?s(?:\.| \d+ms)$'
  failure:
    - '^error Command failed with '
    - '^Failed with errors in '
  no_start:
    - 'Couldn''t find a script named "(?<name>[^"]+)"'
    - '^Unknown Syntax Error: '
    - 'The engine "node" is incompatible with this module'
