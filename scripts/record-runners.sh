#!/usr/bin/env bash
# Records what real test runners, linters, build tools and launchers print.
#
#   scripts/record-runners.sh [tool…]     every tool, if none is named
#
# Each function tool_<tool> in scripts/runners/*.sh makes a tiny project and writes
# runners/<tool>/<case>.txt:
#
#   $ the command
#   ? what is true of the project, as JSON
#   stdout and stderr, merged, through a pipe
#   exit <code>
#
# A tool that is not on PATH is skipped. Lines left out of a recording are shown on stderr.
set -u
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT

unset AGENT AI_AGENT CI NO_COLOR FORCE_COLOR RUST_BACKTRACE PYTHONUNBUFFERED CARGO_TARGET_DIR
export LANG=C.UTF-8 DO_NOT_TRACK=1 PYTHONDONTWRITEBYTECODE=1

# What is true of the project that most test runners are given.
PASSED='{"passed":2,"failed":0,"skipped":1}'
NO_TESTS='{"passed":0,"failed":0,"skipped":0}'
ALL_SKIPPED='{"passed":0,"failed":0,"skipped":1}'
one_failed() { echo "{\"passed\":2,\"failed\":1,\"skipped\":1,\"failing\":[\"$1\"]}"; }
fault_in() { echo "{\"failing\":[\"$1\"]}"; }

# Places where tools are installed say nothing about a result, and differ between machines.
# A program's path is cut to its name; any other line that names such a place is left out.
installed="$HOME/|(^|[^[:alnum:]])/(opt|usr|var/lib)/|\.\./(opt|usr)/|site-packages|node:internal"

needs() {
  local program
  for program; do
    command -v "$program" > /dev/null || { echo "$tool: skipped, no $program on PATH" >&2; exit; }
  done
}

# use_as <name> <program>: from here on, <name> runs another version, if that is on PATH.
use_as() {
  local program
  program=$(command -v "$2") || return
  mkdir -p "$scratch/$2"
  ln -sf "$program" "$scratch/$2/$1"
  PATH=$scratch/$2:$PATH
}

# write <file> [line…]: without lines, the text comes from stdin.
write() {
  local file=$1
  shift
  mkdir -p "$(dirname "$file")"
  if (($#)); then printf '%s\n' "$@"; else cat; fi > "$file"
}

# record <case> <truth> <command>
record() {
  local name=$1 truth=$2 command=$3 raw=$scratch/raw text=$scratch/text code
  timeout 180 bash -c "$command" < /dev/null 2>&1 |
    sed -E "s#$scratch/app#/app#g; s#$scratch#/tmp#g; s#([ \`])($HOME|/opt|/usr)[^ ]*/bin/#\1#" > "$raw"
  code=${PIPESTATUS[0]}
  grep -avE "$installed" "$raw" > "$text"
  mkdir -p "$root/runners/$tool"
  {
    printf '$ %s\n? %s\n' "$command" "$truth"
    if [[ $name == usage* ]] && (($(wc -l < "$text") > 20)); then
      head -n 10 "$text"
      tail -n 10 "$text"
    else
      cat "$text"
    fi
    echo "exit $code"
  } > "$root/runners/$tool/$name.txt"
  echo "$tool/$name: exit $code"
  grep -aE "$installed" "$raw" | grep -avE '^\s+at ' | head -n 3 | sed 's/^/  left out: /' >&2
}

for file in "$root"/scripts/runners/*.sh; do
  # shellcheck source=/dev/null
  source "$file"
done

tools=("$@")
(($#)) || mapfile -t tools < <(compgen -A function tool_ | sed 's/^tool_//')
for tool in "${tools[@]}"; do
  declare -F "tool_$tool" > /dev/null || { echo "No such tool: $tool" >&2; exit 2; }
  mkdir "$scratch/app"
  (cd "$scratch/app" && "tool_$tool")
  rm -rf "$scratch/app"
done
