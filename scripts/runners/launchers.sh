# Programs that run a project's own script. The script prints one line.
# npm has pnpm, yarn, bun, turbo and nx; conda-forge has just, go-task and mise.

# check_script <exit code> [folder]
check_script() { write "${2:-.}/check.sh" 'echo "checked 3 files"' "exit $1"; }

# launcher_cases <command> <silent command> <command for a missing script> [suffix of the cases' names]
launcher_cases() {
  local variant=${4:+-$4}
  check_script 0
  record "passed$variant" '{}' "$1"
  record "passed-silent$variant" '{}' "$2"
  record "usage-missing$variant" '{}' "$3"
  check_script 1
  record "failed$variant" '{}' "$1"
  record "failed-silent$variant" '{}' "$2"
}

# package_with_script <name> [folder]
package_with_script() {
  write "${2:-.}/package.json" "{ \"name\": \"$1\", \"version\": \"1.0.0\", \"scripts\": { \"test\": \"sh check.sh\" } }"
}

workspace() {
  write package.json '{ "name": "demo", "private": true, "packageManager": "npm@11.0.0", "workspaces": ["packages/*"] }'
  package_with_script one packages/one
  package_with_script two packages/two
  check_script 0 packages/one
  check_script 0 packages/two
}

# workspace_cases <command> [suffix of the cases' names]
workspace_cases() {
  check_script 0 packages/one
  record "passed${2:+-$2}" '{}' "$1"
  check_script 1 packages/one
  record "failed${2:+-$2}" '{}' "$1"
}

tool_npm() {
  needs npm
  npm_offline
  package_with_script demo
  launcher_cases 'npm test' 'npm test --silent' 'npm run nothing'
  record usage '{}' 'npm no-such-command'
  workspace
  workspace_cases 'npm test --workspaces' workspaces
}

# pnpm10, if on PATH, is pnpm 10.
tool_pnpm() {
  needs pnpm
  npm_offline
  export pnpm_config_update_notifier=false
  pnpm_cases ''
  use_as pnpm pnpm10 && pnpm_cases v10
}

pnpm_cases() {
  local variant=${1:+-$1}
  rm -rf node_modules packages pnpm-*.yaml
  package_with_script demo
  pnpm install --offline > /dev/null
  launcher_cases 'pnpm test' 'pnpm --silent test' 'pnpm run nothing' "$1"
  record "usage$variant" '{}' 'pnpm run --no-such-flag test'
  record "usage-missing-command$variant" '{}' 'pnpm nothing'
  sed -i 's/"test"/"lint"/' package.json
  record "failed-run$variant" '{}' 'pnpm run lint'
  workspace
  write package.json '{ "name": "demo", "private": true }'
  write pnpm-workspace.yaml 'packages: ["packages/*"]'
  pnpm install --offline > /dev/null
  workspace_cases 'pnpm -r test' "recursive$variant"
  workspace_cases 'pnpm -r --no-bail test' "no-bail$variant"
  workspace_cases 'pnpm --filter one test' "filter$variant"
  record "empty-filter$variant" '{}' 'pnpm --filter nothing test'
  record "usage-missing-recursive$variant" '{}' 'pnpm -r run nothing'
}

# yarn-berry, if on PATH, is bin/yarn.js of @yarnpkg/cli-dist.
tool_yarn() {
  needs yarn
  export YARN_ENABLE_TELEMETRY=0
  package_with_script demo
  launcher_cases 'yarn test' 'yarn -s test' 'yarn run nothing'
  record usage '{}' 'yarn run --cwd'
  use_as yarn yarn-berry || return
  yarn install > /dev/null
  launcher_cases 'yarn test' 'yarn run --silent test' 'yarn run nothing' berry
  record usage-berry '{}' 'yarn run --no-such-flag test'
  workspace
  write package.json '{ "name": "demo", "private": true, "workspaces": ["packages/*"] }'
  yarn install > /dev/null
  workspace_cases 'yarn workspaces foreach -A run test' workspaces-berry
}

tool_bun() {
  needs bun
  package_with_script demo
  launcher_cases 'bun run test' 'bun run --silent test' 'bun run nothing'
  record usage '{}' 'bun run --shell=nothing test'
  workspace
  workspace_cases "bun run --filter '*' test" filter
}

tool_make() {
  needs make
  write Makefile 'test:' $'\tsh check.sh' 'nested:' $'\t$(MAKE) test' 'ignored:' $'\t-sh check.sh' 'all:'
  launcher_cases 'make test' 'make -s test' 'make nothing'
  record failed-nested '{}' 'make nested'
  record failed-keep-going '{}' 'make -k test'
  record failed-ignored '{}' 'make ignored'
  record empty '{}' 'make all'
  record usage '{}' 'make --no-such-flag'
}

tool_just() {
  needs just
  write justfile 'test:' '    sh check.sh'
  launcher_cases 'just test' 'just --quiet test' 'just nothing'
  record usage '{}' 'just --no-such-flag'
}

tool_task() {
  needs task
  write Taskfile.yml "version: '3'" 'tasks:' '  test: sh check.sh'
  launcher_cases 'task test' 'task -s test' 'task nothing'
  record usage '{}' 'task --no-such-flag'
}

tool_mise() {
  needs mise
  export MISE_TRUSTED_CONFIG_PATHS=$PWD MISE_OFFLINE=1
  write mise.toml '[tasks.test]' 'run = "sh check.sh"'
  launcher_cases 'mise run test' 'mise run --silent test' 'mise run nothing'
  record failed-quiet '{}' 'mise run --quiet test'
  record usage '{}' 'mise run --no-such-flag'
}

tool_turbo() {
  needs turbo npm git
  npm_offline
  export TURBO_TELEMETRY_DISABLED=1 TURBO_NO_UPDATE_NOTIFIER=1
  workspace
  write turbo.json '{ "tasks": { "test": {}, "lint": {} } }'
  write .gitignore .turbo node_modules
  git init -q .
  npm install --no-audit > /dev/null
  workspace_cases 'turbo run test'
  record failed-silent '{}' 'turbo run test --output-logs none'
  record failed-continue '{}' 'turbo run test --continue'
  check_script 0 packages/one
  record passed-cached '{}' 'turbo run test'
  record empty '{}' 'turbo run lint'
  record usage '{}' 'turbo run test --no-such-flag'
  record usage-missing '{}' 'turbo run nothing'
}

tool_nx() {
  js_project nx
  export NX_DAEMON=false NX_NO_CLOUD=true
  workspace
  write nx.json '{ "analytics": false, "targetDefaults": { "test": { "cache": true } } }'
  workspace_cases 'npx nx run-many -t test'
  record failed-one '{}' 'npx nx test one'
  record failed-silent '{}' 'npx nx test one --silent'
  check_script 0 packages/one
  record passed-cached '{}' 'npx nx run-many -t test'
  record passed-one '{}' 'npx nx test one --skip-nx-cache'
  record empty '{}' 'npx nx run-many -t nothing'
  record usage '{}' 'npx nx run-many'
  record usage-missing '{}' 'npx nx run one:nothing'
}
