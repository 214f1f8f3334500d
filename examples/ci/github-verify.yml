# .github/workflows/verify.yml: the gate on a pull request, whoever wrote it.
# It needs inquest.yml on the base branch, and no secret.
name: Verify

on: pull_request

permissions:
  contents: read

concurrency:
  group: verify-${{ github.ref }}
  cancel-in-progress: true

jobs:
  verify:
    name: Verify
    runs-on: ubuntu-latest
    env:
      # A path, a URL or a name, as npm takes it.
      INQUEST_PACKAGE: ./.github/dsh-inquest.tgz
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # The merge base is found in the history.
          fetch-depth: 0
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
      - name: Install dsh-inquest and the project
        # The tools stay outside the project, so they are not in its lock file.
        run: | # zizmor: ignore[adhoc-packages]
          npm install --global "$INQUEST_PACKAGE"
          npm ci
      - name: Verify the change
        timeout-minutes: 30
        run: |
          dsh-inquest verify --base "origin/$GITHUB_BASE_REF" --config inquest.yml --set output.html=true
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
