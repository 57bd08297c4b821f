#!/usr/bin/env bash
# `zcbuf run` and `zcbuf trace` inside each other, on a driver that needs mirrors.
set -euxo pipefail

cd "$ZCBUF_BUILD_DIR"
report=$XDG_CACHE_HOME/report.json

# Behind the mirrors, the tracer counts what they say that they copied.
output=$(./zcbuf trace --json "$report" -- ./zcbuf run --allow-copy -- ./arm-import-frames 2>&1)
[[ $output =~ copied\ ([1-9][0-9]*)\ bytes\ to\ the\ device\ and\ ([0-9]+) ]]
grep -Eq "\"to_device_bytes\": ?${BASH_REMATCH[1]}\b" "$report"
grep -Eq "\"to_host_bytes\": ?${BASH_REMATCH[2]}\b" "$report"
[[ $(<"$report") != *"no call site"* ]]

# Before them, it sees the program's imports.
./zcbuf run --allow-copy -- ./zcbuf trace --json "$report" -- ./arm-import-frames
grep -q clImportMemoryARM "$report"
