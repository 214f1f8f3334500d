# Makes `go test` name every test, and run it whatever the cache holds.
. "$scratch/any/shim.sh"

# `-C` must stay the first flag, before or after the subcommand.
head=() is_test=
while (($#)); do
  case $1 in
    -C) (($# > 1)) || break; head+=("$1" "$2"); shift ;;
    -C=*) head+=("$1") ;;
    test) [[ $is_test ]] && break; is_test=yes; head+=("$1") ;;
    *) break ;;
  esac
  shift
done
[[ $is_test ]] || exec go "${head[@]}" "$@"
hide_from_tests

for argument in "$@"; do
  case ${argument/#--/-} in
    -args) break ;;
    -c | -n | -i | -h | -help | -list | -list=*) exec go "${head[@]}" "$@" ;;
  esac
done

added=(-v)
[[ $GOFLAGS == *-count=* ]] || added+=(-count=1)
claim_records || exec go "${head[@]}" "${added[@]:1}" "$@"
if [[ " $GOFLAGS $* " == *-failfast* ]]; then export INQUEST_FAILS_FAST=yes; fi
run_and_record '^inquest-hides-nothing$' go-test/reader.awk go "${head[@]}" "${added[@]}" "$@"
