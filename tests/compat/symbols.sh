#!/usr/bin/env bash
# symbols.sh record|check RELEASE_FOLDER READELF LIBRARY
# The version nodes of a release keep their functions, and gain none.
set -euo pipefail
export LC_ALL=C

record=$2/symbols.txt
today=$("$3" --wide --dyn-syms "$4" | awk '$8 ~ /^zcb_/ { sub(/@@/, "@", $8); print $8 }' | sort)
if [[ $1 == record ]]; then
    echo "$today" >"$record"
    exit
fi
if ! diff "$record" <(awk -F@ 'NR == FNR { nodes[$2]; next } $2 in nodes' "$record" - <<<"$today")
then
    echo "'<' is gone; '>' has joined a released node, and needs a new one in src/zcbuf.map"
    exit 1
fi
"$3" --dynamic "$4" | grep -F '[libzcbuf.so.0]'
