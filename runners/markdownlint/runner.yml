commands: [markdownlint, markdownlint-cli, markdownlint-cli2]
type: lint
flags:
  fixes: --fix -f
  harmless_with_value: -c --config
  excludes: -i --ignore
