# Part of Cargo's shim, which has read the flags before `nextest run`. It does not return.
hide_from_tests
shift 2

added=(--no-fail-fast)
for argument in "$@"; do
  case $argument in
    --) break ;;
    -h | --help | --no-run | --message-format* | --cargo-message-format*) exec cargo "${as_typed[@]}" ;;
    --no-fail-fast | --nff | --fail-fast | --ff | --max-fail* | --debugger* | --tracer*) added=() ;;
    --status-level*) export NEXTEST_FINAL_STATUS_LEVEL=all ;;
  esac
done
claim_records || exec cargo "${as_typed[@]}"
export NEXTEST_STATUS_LEVEL=all
cargo "${head[@]}" metadata --no-deps --offline --format-version 1 >"$records.json" 2>/dev/null
run_and_record '^inquest-hides-nothing$' nextest/reader.awk cargo_in_one_stream "${head[@]}" nextest run "${added[@]}" "$@"
