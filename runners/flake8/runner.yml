commands: [flake8, pyflakes, pycodestyle]
languages: python
type: lint
flags:
  harmless: --count --statistics --show-source
  harmless_with_value: --max-line-length --config --max-complexity
  excludes: --exclude
  narrows_with_value: --select --ignore --extend-ignore
  ignores_failures: --exit-zero
output:
  silent_on_success: true
  problem:
    - '^(?<file>\S+\.py):\d+:\d+:? '
