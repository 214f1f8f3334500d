commands: [vite build]
type: build
flags:
  harmless: --sourcemap --emptyOutDir
  harmless_with_value: --mode -m -c --config --outDir --logLevel
output:
  summary:
    - '^✓ built in [\d.]+(?:m?s|m \d+s)$'
  failure:
    - '^error during build:$'
    - '^(?:✗|x) Build failed in '
  names:
    - '^ +╭─\[ (?<file>\S+?):\d+:\d+ \]$'
  no_start:
    - '^CACError: Unknown option '
