#!/usr/bin/env bash
# check_padding.sh COMPILER FLAG...: no struct of the headers that the flags include ends in padding.
# A later field could hide there, and struct_size would not tell the two versions apart.
set -euo pipefail

padded=$(echo 'struct control { long wide; char narrow; };' |
    LC_ALL=C "$@" -x c -std=c11 -Wpadded -fsyntax-only - 2>&1 | grep 'to alignment boundary')
grep -q '^<stdin>' <<<"$padded"
! grep '^[^<]*/zcbuf/[a-z_]*\.h:' <<<"$padded"
