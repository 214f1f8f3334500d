# .gitlab-ci.yml. It needs the inquest.yml that `dsh-inquest init` writes, and the masked variable DEEPSEEK_API_KEY.
# Add this file and `ci` to `gate.protect`.
agent:
  image: node:24
  timeout: 30m
  variables:
    # A path, a URL or a name, as npm takes it.
    INQUEST_PACKAGE: ./ci/dsh-inquest.tgz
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
      TARBALL="$TOOLS/$(npm pack --loglevel=error --pack-destination "$TOOLS" "$INQUEST_PACKAGE")"
      npm install --global --prefix "$TOOLS" pnpm@10 "$TARBALL"
      dsh plugin --profile headless add "$TARBALL"
      npm ci
    - |
      dsh --profile headless "$TASK" || status=$?
      dsh-inquest summary dsh-output/report.json --out dsh-output/summary.md
      dsh-inquest render dsh-output/report.json --format html --out dsh-output/report.html
      # The agent's own failed calls are normal work, so they are no test cases.
      dsh-inquest render dsh-output/report.json --format junit --set output.junit_cases=verdict --out dsh-output/junit.xml
      dsh-inquest check dsh-output/report.json
      exit "${status:-0}"
  artifacts:
    when: always
    paths: [dsh-output]
    reports:
      junit: dsh-output/junit.xml
