commands: [task]
launches: targets
flags:
  harmless: -s -f --force -p --parallel
  harmless_with_value: -t --taskfile
  folder: -d
  idle: -n -l -a --list --list-all --summary
output:
  complains_within: 2
  failure:
    - '^task: Failed to run task '
  no_start:
    - '^task: Task "(?<name>[^"]+)" does not exist'
