commands: [make, gmake]
launches: targets
targets:
  default: all
  types: { check: test }
flags:
  harmless: -s -k -B -w --no-print-directory --keep-going
  harmless_with_value: -j --jobs -f --file -I -l
  ignores_failures: -i --ignore-errors
  idle: -n --just-print -v -q -p
output:
  complains_within: 4
  failure:
    - '^g?make(?:\[\d+\])?: \*\*\* (?:\[(?:\S+:\d+: )?(?<script>[^\]]+)\])?'
  no_tests:
    - '^make: (?:Nothing to be done for .(?<name>[^'']+)''|.(?<name_again>[^'']+)'' is up to date)\.$'
  no_start:
    - 'No rule to make target .(?<name>[^'']+)''\. '
    - 'no makefile found'
