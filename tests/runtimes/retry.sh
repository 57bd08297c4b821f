#!/usr/bin/env bash
# retry.sh COMMAND...: for a driver that now and then crashes by itself. A fault of ours fails every
# try. Only the last try's output is shown in full, so that its cases are counted once.
set -uo pipefail

tries=4
for ((try = 1; try <= tries; try++)); do
    output=$("$@" 2>&1)
    status=$?
    ((status == 0 || status == 77 || try == tries)) && break
    echo "Try $try of $tries failed with status $status:"
    grep -m 3 -E '^(CRASHED|FAILED)' <<<"$output"
done
printf '%s\n' "$output"
exit "$status"
