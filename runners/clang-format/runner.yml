commands: [clang-format]
type: lint
flags:
  harmless: -n --dry-run
  harmless_with_value: --style
  fixes: -i
  only_checks: --Werror
