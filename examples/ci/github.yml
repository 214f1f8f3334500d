# .github/workflows/agent.yml: dsh under the gate.
# It needs the inquest.yml that `dsh-inquest init` writes, and the secret DEEPSEEK_API_KEY.
# Add `.github` to `gate.protect`.
name: Agent

on:
  workflow_dispatch:
  pull_request:
    types: [labeled, synchronize]

permissions:
  contents: read

concurrency:
  group: agent-${{ github.ref }}
  cancel-in-progress: true

jobs:
  agent:
    name: Agent
    if: github.event_name == 'workflow_dispatch' || contains(github.event.pull_request.labels.*.name, 'agent')
    runs-on: ubuntu-latest
    env:
      # A path, a URL or a name, as npm takes it.
      INQUEST_PACKAGE: ./.github/dsh-inquest.tgz
      TASK: Make the tests pass.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
      - name: Choose a folder for the tools
        run: |
          echo "TOOLS=$RUNNER_TEMP/tools" >> "$GITHUB_ENV"
          echo "DSH_HOME=$RUNNER_TEMP/dsh-home" >> "$GITHUB_ENV"
          echo "$RUNNER_TEMP/tools/bin" >> "$GITHUB_PATH"
      - name: Install dsh, dsh-inquest and the project
        # The tools stay outside the project, so they are not in its lock file.
        run: | # zizmor: ignore[adhoc-packages]
          python3 -m venv "$TOOLS"
          "$TOOLS/bin/pip" install --quiet deepseek-harness-runtime-bin==0.2.1rc2
          TARBALL="$TOOLS/$(npm pack --loglevel=error --pack-destination "$TOOLS" "$INQUEST_PACKAGE")"
          npm install --global --prefix "$TOOLS" pnpm@10 "$TARBALL"
          dsh plugin --profile headless add "$TARBALL"
          npm ci
      - name: Run the agent
        timeout-minutes: 30
        env:
          DEEPSEEK_API_KEY: ${{ secrets.DEEPSEEK_API_KEY }}
          # No sandbox, since this runner is thrown away. Remove the line on a runner of your own.
          DSH_PERMISSION_MODE: danger-full-access
        run: |
          dsh --profile headless "$TASK"
      - name: Write the summary
        if: ${{ !cancelled() }}
        run: |
          dsh-inquest summary dsh-output/report.json --out dsh-output/summary.md
          dsh-inquest render dsh-output/report.json --format html --out dsh-output/report.html
          dsh-inquest summary dsh-output/report.json >> "$GITHUB_STEP_SUMMARY"
      - name: Check the run
        if: ${{ !cancelled() }}
        run: |
          dsh-inquest check dsh-output/report.json
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: inquest
          path: dsh-output

  # A job of its own, so that the agent never shares a runner with a token that can write.
  comment:
    name: Comment
    needs: agent
    if: ${{ !cancelled() && github.event_name == 'pull_request' && needs.agent.result != 'skipped' }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write # for the comment
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        # A run with no report must still replace the last run's comment.
        continue-on-error: true
        with:
          name: inquest
      - uses: actions/github-script@ed597411d8f924073f98dfc5c65a23a2325f34cd # v8.0.0
        with:
          script: |
            const fs = require('node:fs')
            const mark = '<!-- dsh-inquest -->'
            const summary = fs.existsSync('summary.md') ? fs.readFileSync('summary.md', 'utf8') : '## ❌ No report\n'
            const run = `${context.serverUrl}/${context.repo.owner}/${context.repo.repo}/actions/runs/${context.runId}`
            const body = `${mark}\n${summary}\n[The job and its reports](${run})`
            const issue = { ...context.repo, issue_number: context.issue.number }
            const comments = await github.paginate(github.rest.issues.listComments, issue)
            const own = comments.find((each) => each.user?.login === 'github-actions[bot]' && each.body.startsWith(mark))
            if (own) await github.rest.issues.updateComment({ ...context.repo, comment_id: own.id, body })
            else await github.rest.issues.createComment({ ...issue, body })
