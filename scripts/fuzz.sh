#!/usr/bin/env bash
# Fuzzes one parser: scripts/fuzz.sh frames|dsh_log|stored|shell|reading [seconds]. Needs cargo-fuzz and the zstd command.
set -euo pipefail
cd "$(dirname "$0")/.."
target=$1
corpus=__test__/fuzz/corpus/$target
mkdir -p "$corpus"

case $target in
  frames) head -n 6 examples/session.jsonl | while read -r row; do zstd -q <<<"$row"; done >"$corpus/seed" ;;
  dsh_log) tail -n +2 examples/session.jsonl | split -l 6 - "$corpus/seed-" ;;
  stored) cp examples/report.json examples/events.ndjson "$corpus" && head -n 9 examples/events.ndjson >"$corpus/seed" ;;
  shell) sed 's/⏎/\n/g' __test__/rust/command_lines.txt | split -l 1 -a 3 - "$corpus/seed-" ;;
  reading) cat languages/*/samples.txt languages/*.txt | csplit -sz -n 3 -f "$corpus/seed-" - '/^=== /' '{*}' ;;
esac
# Stable Rust has no sanitizers; panics, overflows, hangs and runaway memory are still caught.
cargo fuzz run --fuzz-dir __test__/fuzz --sanitizer none --codegen-units 16 "$target" -- -max_total_time="${2:-600}" -timeout=20 -rss_limit_mb=512 -print_final_stats=1
