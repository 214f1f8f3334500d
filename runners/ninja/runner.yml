commands: [ninja]
launches: targets
flags:
  harmless_with_value: -j -k -f -l
  idle: -n -t
