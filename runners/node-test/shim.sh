# Puts the preload back after a script has set NODE_OPTIONS, as in `NODE_OPTIONS=--experimental-vm-modules jest`.
. "$scratch/any/shim.sh"

if [[ $NODE_OPTIONS != *.inquest-roll-* && $scratch != *[\"\\]* ]]; then
  export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }--require \"$scratch/any/preload.cjs\""
fi
# Node's permission model would refuse to read the preload.
[[ " $NODE_OPTIONS $* " =~ \ --(experimental-)?permission\  ]] && hide_from_tests
exec node "$@"
