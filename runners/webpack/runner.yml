commands: [webpack, rspack build]
type: build
flags:
  harmless: --progress
  harmless_with_value: --mode -c --config --env
  idle: serve init info
output:
  summary:
    - '^(?:\S+ \()?webpack [\d.]+\)? compiled (?:successfully|with (?:(?<failed>\d+) errors?|\d+ warnings?))'
  names:
    - '^ERROR\S* in (?<file>\S+)'
