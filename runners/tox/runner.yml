commands: [tox]
type: test
launches: others
flags:
  harmless: -p -r --recreate --parallel
  harmless_with_value: -c
  narrows_with_value: -e -m -f
  idle: -l -a list config --listenvs --notest
output:
  complains_within: 2
  summary:
    - '^  congratulations :\)'
  failure:
    - '^  evaluation failed :\('
    - '^ERROR: +\S+: commands failed'
  no_start:
    - '^ROOT: HandledError\| '
