# Puts the preload back after a script has set NODE_OPTIONS, as in `NODE_OPTIONS=--experimental-vm-modules jest`.
. "$scratch/any/shim.sh"

# An env file's NODE_OPTIONS counts only while the variable is not set.
env_file=' --env-file(-if-exists)?[ =]([^ ]+)'
if [[ " $*" =~ $env_file ]] && grep -qs NODE_OPTIONS "${BASH_REMATCH[2]}"; then
  hide_from_tests
  exec node --require "$scratch/any/preload.cjs" "$@"
fi

if [[ $NODE_OPTIONS != *.inquest-roll-* && $scratch != *[\"\\]* ]]; then
  export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }--require \"$scratch/any/preload.cjs\""
fi
# Node's permission model would refuse to read the preload.
[[ " $NODE_OPTIONS $* " =~ \ --(experimental-)?permission\  ]] && hide_from_tests
exec node "$@"
