#!/usr/bin/env bash
# check_exports.sh NM LIBRARY HEADER...: the library exports what the headers declare, and no more.
set -euo pipefail

nm=$1 library=$2
shift 2

declared=$(grep -hzoP '(?m)^ZCB_API[^(;]*\b\Kzcb_\w+(?=\()' "$@" | tr '\0' '\n' | sort)
# Type A is the name of a version node.
exported=$("$nm" --dynamic --defined-only "$library" |
    awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort -u)

if ! diff <(echo "$declared") <(echo "$exported"); then
    echo "'<' is declared but not exported; '>' is exported but not declared"
    exit 1
fi
echo "$(wc -l <<<"$declared") functions are declared and exported"
