commands: [pylint]
languages: python
type: lint
flags:
  harmless_with_value: --rcfile -j --jobs --score --output-format
  narrows: -E --errors-only
  narrows_with_value: -d --disable --fail-under
  demands_with_value: -e --enable
  ignores_failures: --exit-zero
  synonyms: -E=--errors-only -d=--disable -e=--enable
output:
  summary:
    - '^Your code has been rated at (?:10\.00/10|.*(?<bad>below fail-under))'
  failure:
    - '^(?<file>\S+\.py):\d+:\d+: [EF]\d{4}: '
  names:
    - '^(?<file>\S+\.py):\d+:\d+: [CRW]\d{4}: '
  no_start:
    - '^pylint: error: '
