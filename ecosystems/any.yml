# What `init` knows of every ecosystem. src/init/ecosystem.rs explains the keys of the files beside this one.

# A project in one of these folders is a sample or somebody else's.
foreign_folders: >-
  example examples sample samples demo demos doc docs website fixtures __fixtures__ testdata test tests __tests__ e2e
  template templates vendor third_party third-party external node_modules bench benches benchmark benchmarks fuzz
deepest_project: 3

# Programs whose arguments name other scripts.
script_launchers: npm pnpm yarn bun run-s run-p npm-run-all npm-run-all2 concurrently turbo nx lerna make
# What a script's text shows. The runners' own files know more flags that rewrite.
placeholders:
  - with: 'no test specified|^\s*(?:echo [^&|;\n]*)?(?:&& *)?(?:exit \d|true)?\s*$'
rewriters:
  - with: '\s--(?:fix|write)(?:\s|$)'
watchers:
  - { with: '\s--watch(?:All)?(?:[= ]\w+)?', except: 'false' }
  - with: '\bnodemon\b|\bvitest (?:watch|dev)\b|\b(?:mocha|tsc|ava)\b[^&|;\n]* -w\b'
  - { with: '\b(?:ng test|karma start)\b[^&|;\n]*', except: 'watch[= ]false|no-watch|single-run' }
# These watch unless `CI` is set.
watchers_outside_ci:
  - { with: '\b(?:vitest|(?:react-scripts|craco|react-app-rewired) test)\b[^&|;\n]*', except: '\brun\b' }

# In the output of a failed run that names no test.
cannot_start:
  - with: '(?m): (?:command )?not found$|: No such file or directory$|\bError 127$|No module named ''?(?:pytest|mypy|ruff)\b'
  - with: 'npx canceled due to missing packages|Command "\S+" not found|node_modules missing|Couldn''t find the node_modules state'
  - with: 'Refusing to run pnpm@|Failed to switch pnpm|ERR_PNPM_UNSUPPORTED_ENGINE|Corepack must currently be enabled'
  - with: 'Failed to spawn: |Failed to (?:download|fetch|build) |No interpreter found|Command not found: '
  - with: 'no such command: |is not installed for the toolchain|failed to (?:download|load source|get `)'
  - with: 'could not be resolved|Could not resolve |Non-resolvable |JAVA_HOME|Could not install Gradle|java\.net\.\w+Exception'
  - with: 'missing go\.sum entry|go: download go\S+ .*not available|(?m)^go: .*dial tcp'
