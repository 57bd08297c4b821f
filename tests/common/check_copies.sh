#!/usr/bin/env bash
# check_copies.sh ZCBUF TEST_PROGRAM FILTER: see zcbuf_add_copy_test.
set -euo pipefail

zcbuf=$1 program=$2 filter=$3

# trace CONFIGURATION: fails if the case did not pass, and leaves the gate's verdict in $status.
trace() {
    status=0
    output=$("$zcbuf" trace --fail-on-copy -- "$program" --verbose --limit 120 "$filter,[$1]" 2>&1) ||
        status=$?
    echo "$output"
    grep -q "^passed .*\[$1\]" <<<"$output"
}

trace must-share
((status == 0))

trace must-copy
((status == 1))
grep -Eq '^zcbuf trace: [1-9].* copied between host and device' <<<"$output"
