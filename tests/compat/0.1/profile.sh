#!/usr/bin/env bash
# profile.sh PROGRAM, on standin-opencl-discrete: a profile of 0.1 is found and used.
# NEVER EDIT THIS FILE.
set -euo pipefail

profiles=("$(dirname "$0")"/*.profile)
profile=${profiles[0]}
mkdir -p "$XDG_CACHE_HOME/zcbuf"
sed "s/^kernel .*/kernel $(uname -r)/" "$profile" >"$XDG_CACHE_HOME/zcbuf/${profile##*/}"

# A profile is taken whole or not at all, so each line's first and last numbers will do.
stored=$(awk '$1 == "costs" { print $2, $4, $NF }' "$profile" | sort)
[[ -n $stored ]]
diff <(echo "$stored") <("$1" opencl | sort)
