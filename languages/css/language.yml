extensions: css scss
lines:
  comment: '^(//|/\*.*\*/$)'
suppressions:
  - { pattern: 'stylelint-disable-(next-)?line', runners: stylelint }
  - { pattern: 'stylelint-disable', runners: stylelint, covers_the_rest: true }
  - { pattern: 'prettier-ignore', runners: prettier }
