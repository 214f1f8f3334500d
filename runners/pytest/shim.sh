# Puts our folder back after a script has set PYTHONPATH, as in `PYTHONPATH=src pytest`.
. "$scratch/any/shim.sh"

[[ $PYTHONPATH == *.inquest-roll-* ]] || export PYTHONPATH="$scratch/any${PYTHONPATH:+:$PYTHONPATH}"
exec "$program" "$@"
