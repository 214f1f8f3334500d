commands: [next build]
type: build
flags:
  harmless: --turbopack --webpack
output:
  summary:
    - '^(?:○|●|ƒ|λ) +\((?:Static|SSG|Dynamic|Server)\) +'
  failure:
    - '^Export encountered an error on '
    - '^(?:Failed to compile|Failed to type check)\.$'
    - '^> Build (?:error occurred|failed because of)'
    - 'Next\.js build worker exited with code'
  in_parts: true
  names:
    - '^(?<file>\./\S+?):\d+:\d+$'
