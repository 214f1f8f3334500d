commands: [yamllint]
languages: yaml
type: lint
flags:
  harmless_with_value: -c -d -f --format
  demands: -s --strict
