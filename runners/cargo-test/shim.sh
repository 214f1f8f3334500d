# Makes `cargo test` and `cargo nextest run` name every test, and go on after a failure.
. "$scratch/any/shim.sh"

as_typed=("$@")
head=()
while (($#)) && [[ $1 == [+-]* ]]; do
  case $1 in
    --color | --config | -Z | -C) head+=("$1" "$2"); shift ;;
    -q | --quiet) ;;
    *) head+=("$1") ;;
  esac
  shift
done

# Cargo names a binary on stderr and its tests on stdout, so only one stream shows which belong together.
cargo_in_one_stream() { cargo "$@" 2>&1; }

case "$1 $2" in
  'nextest run' | 'nextest r') . "$scratch/nextest/shim.sh" ;;
  'test '* | 't '*) shift ;;
  *) exec cargo "${as_typed[@]}" ;;
esac
hide_from_tests

# Quiet output has dots for names.
arguments=()
while (($#)); do
  case $1 in
    --no-run | --list | -h | --help | --message-format* | *=json | json) exec cargo "${as_typed[@]}" ;;
    -q | --quiet | --format=terse | --no-fail-fast) ;;
    --format) if [[ $2 == terse ]]; then shift; else arguments+=("$1"); fi ;;
    *) arguments+=("$1") ;;
  esac
  shift
done
claim_records || exec cargo "${as_typed[@]}"
[[ $CARGO_TERM_QUIET ]] && CARGO_TERM_QUIET=false

# Only the JSON messages tell a binary's package. Diagnostics are printed as ever.
run_and_record '^{"reason":"[bc][uo][im][lp][a-z-]*",' cargo-test/reader.awk cargo_in_one_stream \
  "${head[@]}" test --no-fail-fast --message-format=json-render-diagnostics "${arguments[@]}"
