#!/usr/bin/env bash
# missing.sh NAME WHY: reports tests that could not be built.
set -euo pipefail

if [[ ${ZCBUF_REQUIRE_RUNTIMES:-} == 1 ]]; then
    echo "$1 is required (ZCBUF_REQUIRE_RUNTIMES=1), but $2" >&2
    exit 1
fi
echo "skipped $1: $2" >&2
exit 77
