# The gate comes from the base and lies outside the checkout, before any of the change's code runs.
base="$(git rev-parse --verify "refs/remotes/origin/$BASE_BRANCH^{commit}")"
head="$(git rev-parse HEAD)"
tools="$(mktemp -d)"
if [[ "$INQUEST_PACKAGE" == ./* ]]; then
  git show "$base:$INQUEST_PACKAGE" > "$tools/dsh-inquest.tgz"
  INQUEST_PACKAGE="$tools/dsh-inquest.tgz"
fi
(cd "$tools" && npm install --global --prefix "$tools" --ignore-scripts "$INQUEST_PACKAGE")
# @tools
fingerprint() { find -L "$tools" "$(command -v node)" -type f -exec sha256sum {} + | sort | sha256sum; }
installed="$(fingerprint)"

# @install

if [[ "$(fingerprint)" != "$installed" ]] || ! git diff --exit-code --stat "$head"; then
  echo 'Installing the project changed the gate or the files that it is to judge.'
  exit 1
fi
status=0
"$tools/bin/dsh-inquest" verify --base "$base" --labels="$LABELS" --set output.html=true || status=$?
"$tools/bin/dsh-inquest" summary dsh-output/report.json --out dsh-output/summary.md
