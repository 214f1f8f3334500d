like: javascript
extensions: svelte vue astro
grammar: null
lines:
  comment: '^(//|<!--.*-->$|/\*.*\*/$)'
