# What holds for every program. A `name` in a pattern must be one of the command's own words.
side_by_side: run-p npm-run-all npm-run-all2 concurrently wireit
started_by: subprocess os.system execSync spawnSync
flags:
  harmless: >-
    -- -v -q --verbose --quiet --silent --color --colors --no-color --no-colors --no-progress --no-cache --ci --debug
    --bail --fail-fast --failfast --no-fail-fast --coverage --no-coverage --offline
  idle: --help -h -help --version -V -version --dry-run --dry
  reruns_failures: --lf --last-failed --only-failures --onlyFailures --rerun-failed --failed
  updates_snapshots: INSTA_UPDATE UPDATE_SNAPSHOTS UPDATE_SNAPS UPDATE_EXPECT UPDATE_GOLDEN SNAPSHOTS
  thresholds: --coverage
output:
  failure:
    - '^ERROR: Coverage for ' # c8 and nyc
    - '^(?:ERROR: )?Coverage failure: total of '
    - '^SimpleCov failed with exit '
    - 'does not meet (?:the )?(?:global |minimum )?threshold'
  forbidden:
    - 'listen (?:EPERM|EACCES): operation not permitted'
    - 'listen tcp\d? \S+: (?:bind|socket): operation not permitted'
  failed_assertion:
    - '^AssertionError\b'
  # A program that ends so, with no summary, has crashed.
  other_failure:
    - '^[\w.]*(?:Error|Exception)(?: \[\w+\])?: .*\s*\z'
    - '^Node\.js v\d+\.\d+\.\d+\s*\z'
    - '^\S+\.rb:\d+:in .*\([\w:]*Error\)\s*\z'
    - '^\tfrom \S+:\d+:in .*\s*\z'
  no_start:
    - '^\S+?: (?:line \d+: |\d+: )?(?<name>[^:\n]+): (?:command not found|not found|No such file or directory|Permission denied)$'
    - 'command not found: (?<name>\S+)$'
    - 'no matches found: (?<name>\S+)$'
    - "^error: unexpected argument '(?<name>[^']+)' found"
    - 'no such file or directory: (?<name>\S+)$'
    - '(?:''|‘)(?<name>[^''\n]+?)(?:''|’)(?: is not recognized|: No such file)'
    - ': No module named (?<name>[\w.]+)$'
    - ': can''t open file ''(?:\S*/)?(?<name>[^''/]+)'''
    - 'Failed to spawn: `(?<name>[^`]+)`'
    - '^Command not found: (?<name>\S+)$'
    - 'Command "(?<name>[^"]+)" not found'
    - 'npx canceled due to missing packages'
    - '^npm (?:ERR!|error) could not determine executable to run'
    - '(?:[Uu]n(?:known|recognized|expected)|[Ii]nvalid|[Bb]ad|No such) (?:[\w-]+ ){0,2}(?:flag|option|argument)s?(?: found)?:? [''"`]?(?<name>-[\w-]+)'
    - '[Uu]nknown (?:shorthand flag|option|argument)s?:? [''"`]?(?<name>[\w-]+)'
    - 'flag provided but not defined: (?<name>-[\w-]+)'
    - '^Error: `(?<name>-[\w-]+)` is not expected in this context'
    - "^error: unrecognized subcommand '(?<name>[^']+)'"
    - '^Error(?: response from daemon)?: (?:No such container|[Cc]ontainer \S+ is not running)'
    - '^(?:docker: )?Cannot connect to the Docker daemon'
