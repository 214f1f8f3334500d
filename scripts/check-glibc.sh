#!/usr/bin/env bash
# Fails if a Linux binary needs a glibc newer than 2.17: scripts/check-glibc.sh js/native/*.node
set -euo pipefail
oldest=GLIBC_2.17
for binary in "$@"; do
  needed=$(readelf --version-info "$binary" | grep -o 'GLIBC_[0-9][0-9.]*' | sort -V | tail -n 1)
  echo "$binary needs $needed"
  [ "$(printf '%s\n' "$needed" $oldest | sort -V | tail -n 1)" = $oldest ]
done
