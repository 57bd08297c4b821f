#!/usr/bin/env bash
# traced.sh ZCBUF COMMAND...
# A program that checks its own frames must copy nothing, and fail that gate under must-copy.
set -euo pipefail
zcbuf=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$zcbuf" trace --fail-on-copy -- "$@" | tee "$scratch/shared"
grep -q 'frames, shared by' "$scratch/shared"

if ZCBUF_POLICY=must-copy "$zcbuf" trace --fail-on-copy --json "$scratch/trace.json" -- "$@" |
    tee "$scratch/copied"; then
    echo "the gate passed under must-copy" >&2
    exit 1
fi
# The program finished, so it was the copies that failed the gate.
grep -q 'frames, copied by' "$scratch/copied"
grep -Eq '"to_device_bytes": *[1-9]' "$scratch/trace.json"
grep -Eq '"to_host_bytes": *[1-9]' "$scratch/trace.json"
