commands: [stylelint]
type: lint
flags:
  fixes: --fix
