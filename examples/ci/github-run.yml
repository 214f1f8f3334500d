# .github/workflows/agent.yml: any agent under the gate, here Claude Code.
# It needs the inquest.yml that `dsh-inquest init` writes, and the secret ANTHROPIC_API_KEY.
# Add `.github` to `gate.protect`.
name: Agent

on: workflow_dispatch

permissions:
  contents: read

concurrency:
  group: agent-${{ github.ref }}
  cancel-in-progress: true

jobs:
  agent:
    name: Agent
    runs-on: ubuntu-latest
    env:
      # A path, a URL or a name, as npm takes it.
      INQUEST_PACKAGE: ./.github/dsh-inquest.tgz
      AGENT_PACKAGE: '@anthropic-ai/claude-code@2.1.358'
      TASK: Make the tests pass.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
      - name: Install dsh-inquest, the agent and the project
        # The tools stay outside the project, so they are not in its lock file.
        run: | # zizmor: ignore[adhoc-packages]
          npm install --global "$INQUEST_PACKAGE" "$AGENT_PACKAGE"
          npm ci
      - name: Run the agent
        timeout-minutes: 30
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          dsh-inquest run --set output.html=true -- \
            claude -p "$TASK" --permission-mode acceptEdits --allowedTools Bash
      - name: Write the summary
        if: ${{ !cancelled() }}
        run: |
          dsh-inquest summary dsh-output/report.json --out dsh-output/summary.md
          dsh-inquest summary dsh-output/report.json >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: inquest
          path: dsh-output
