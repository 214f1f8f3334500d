# .gitlab-ci.yml. It needs ci/inquest.yml, ci/dsh-inquest.tgz and the masked variable DEEPSEEK_API_KEY.
agent:
  image: node:24
  timeout: 30m
  variables:
    TASK: Make the tests pass.
    # No sandbox, since this container is thrown away.
    DSH_PERMISSION_MODE: danger-full-access
  before_script:
    - apt-get update -qq && apt-get install -y -qq python3-venv
  script:
    - |
      TOOLS="$CI_PROJECT_DIR.tools"
      export PATH="$TOOLS/bin:$PATH" DSH_HOME="$TOOLS/dsh-home"
      python3 -m venv "$TOOLS"
      "$TOOLS/bin/pip" install --quiet deepseek-harness-runtime-bin==0.2.1rc2
      npm install --global --prefix "$TOOLS" pnpm@10 ./ci/dsh-inquest.tgz
      dsh plugin --profile headless add "$PWD/ci/dsh-inquest.tgz"
      # The agent works in the checkout, so the gate is read from a copy outside it.
      git show HEAD:ci/inquest.yml > "$TOOLS/inquest.yml"
      npm ci
    - |
      dsh --profile headless --patch "$TOOLS/inquest.yml" "$TASK" || status=$?
      dsh-inquest summary dsh-output/report.json --out dsh-output/summary.md
      dsh-inquest check dsh-output/report.json --config "$TOOLS/inquest.yml"
      exit "${status:-0}"
  artifacts:
    when: always
    paths: [dsh-output]
    reports:
      junit: dsh-output/junit.xml
