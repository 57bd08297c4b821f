#!/usr/bin/env bash
# check_needed.sh READELF LIBRARY: the library needs libc alone.
set -euo pipefail

needed=$(LC_ALL=C "$1" --dynamic "$2" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
echo "needs: ${needed//$'\n'/ }"

if grep -Eq '^lib(a|t|ub)san\.' <<<"$needed"; then
    echo "skipped headers: a sanitized library needs its sanitizers too"
    exit 77
fi
grep -q '^libc\.so' <<<"$needed"
# The loader is a part of libc, and so were libdl and libpthread, in their own files, until 2.34.
! grep -Ev '^(libc\.so|libdl\.so|libpthread\.so|ld-linux)' <<<"$needed"
