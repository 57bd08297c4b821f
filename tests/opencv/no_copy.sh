#!/usr/bin/env bash
# no_copy.sh ZCBUF TEST: the frame loops copy nothing, and the same gate fails when they must copy.
set -euo pipefail
zcbuf=$1 test=$2
log=$(mktemp)
trap 'rm -f "$log"' EXIT

fail() {
    cat "$log" >&2
    echo "$1" >&2
    exit 1
}

trace_frames() {
    "$zcbuf" trace --fail-on-copy -- "$test" 'frames_*' >"$log" 2>&1
}

frames_were_right() {
    grep -qE 'PASSED +\] [1-9]' "$log" && ! grep -qF '[  FAILED  ]' "$log"
}

trace_frames || fail "the gate failed while sharing"
frames_were_right || fail "no frames were checked"

! ZCBUF_POLICY=must-copy trace_frames || fail "the gate passed under must-copy"
frames_were_right || fail "the frames were wrong under must-copy"
grep -q 'explicit-copy' "$log" || fail "the gate failed under must-copy, but not for a copy"
