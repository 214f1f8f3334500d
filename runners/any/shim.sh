# What all shims share. Each has set `scratch` and `program`. This must run in bash 3.2, which macOS has.

# Sets the variable named $1 to the search path $2 without the roll call's folders.
set_without_ours() {
  local rest="$2:" kept=''
  while [[ $rest ]]; do
    [[ ${rest%%:*} == *.inquest-roll-* ]] || kept+="${rest%%:*}:"
    rest=${rest#*:}
  done
  export "$1=${kept%:}"
}

# From here on `$program` is the real one. A version manager that searches PATH in its turn cannot come back to us.
set_without_ours PATH "$PATH"

# A runner that the tests start must not answer the roll call.
hide_from_tests() {
  local preload=' ?--require "[^"]*\.inquest-roll-[^"]*"'
  if [[ $NODE_OPTIONS =~ $preload ]]; then NODE_OPTIONS=${NODE_OPTIONS/"${BASH_REMATCH[0]}"/}; fi
  set_without_ours PYTHONPATH "$PYTHONPATH"
  [[ $NODE_OPTIONS ]] || unset NODE_OPTIONS
  [[ $PYTHONPATH ]] || unset PYTHONPATH
}

# Sets `records` to a new file. It fails where a sandbox lets us write nothing, or a tool that we need is missing.
claim_records() {
  local number=0
  hash awk sed tee "$program" 2>/dev/null || return 1
  while records="$scratch/records/$number"; do
    (set -o noclobber && : >"$records") 2>/dev/null && return 0
    [[ -e $records ]] || return 1
    number=$((number + 1))
  done
}

# Runs a command, and shows its stdout but for the lines that match $1. The awk program $2 makes records of it.
# Leaves with the command's status.
run_and_record() {
  local hidden=$1 reader=$2 end="inquest-end-$$" status
  shift 2
  # sed stops at the mark, since a server that a test left running holds the pipe open. Its `w` does not buffer,
  # but on macOS it would empty a file that stdout leads to, hence `cat`.
  {
    "$@"
    status=$?
    echo "$end"
    exit "$status"
  } | LC_ALL=C sed -n -e "/$end\$/q" -e 'w /dev/stdout' | tee "$records.log" |
    LC_ALL=C sed -n -e "/$hidden/d" -e 'w /dev/stdout' | cat
  status=${PIPESTATUS[0]}
  INQUEST_RECORDS=$records LC_ALL=C awk -v status="$status" \
    -f "$scratch/any/records.awk" -f "$scratch/$reader" <"$records.log" >>"$records" 2>/dev/null
  exit "$status"
}
