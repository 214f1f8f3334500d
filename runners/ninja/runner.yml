commands: [ninja]
launches: targets
targets:
  default: all
  types: { check: test }
flags:
  harmless_with_value: -j -k -f -l
  idle: -n -t
