#!/usr/bin/env bash
# count_copies.sh ZCBUF COMMAND...: the command must copy nothing between host and device. Under
# must-copy it must still succeed, and the same check must then fail.
set -euo pipefail
zcbuf=$1
shift

"$zcbuf" trace --fail-on-copy -- "$@"

export ZCBUF_POLICY=must-copy
"$zcbuf" trace --fail-on-copy=1G -- "$@"
if "$zcbuf" trace --fail-on-copy -- "$@"; then
    echo "The trace saw no copy under must-copy." >&2
    exit 1
fi
