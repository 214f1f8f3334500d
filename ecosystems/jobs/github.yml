# The gate on a pull request, whoever wrote it. It needs no secret.
# To accept a finding, put the label inquest-accept:ID on the pull request.
name: '{job}'

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

concurrency:
  group: '{job}-${{ github.ref }}'
  cancel-in-progress: true

jobs:
  verify:
    name: '{job}'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # The merge base is found in the history.
          fetch-depth: 0
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: '{node}'
          package-manager-cache: false
      # @setup
      # It is one step, since an install script can set the PATH and the variables of later steps.
      - name: Install and verify
        shell: bash
        env:
          # A path that starts with ./ is read from the base. A URL or a name goes to npm.
          INQUEST_PACKAGE: '{package}'
          BASE_BRANCH: ${{ github.base_ref }}
          LABELS: ${{ toJSON(github.event.pull_request.labels.*.name) }}
        # The tools stay outside the project, so they are not in its lock file.
        run: | # zizmor: ignore[adhoc-packages]
          # @steps
          cat dsh-output/summary.md >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: inquest
          path: '{output}'
