commands: [markdownlint, markdownlint-cli, markdownlint-cli2]
languages: markdown
type: lint
flags:
  fixes: --fix -f
  harmless_with_value: -c --config
  excludes: -i --ignore
