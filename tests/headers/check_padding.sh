#!/usr/bin/env bash
# check_padding.sh COMPILER FLAG...: no struct in the headers that the flags include ends in
# padding. A later field could hide there, and struct_size would not tell the two versions apart.
set -euo pipefail
export LC_ALL=C

# Clang lays a struct out only when it has to. The first one shows that the warning works.
program="struct control { long wide; char narrow; } control;
$("$@" -E -x c /dev/null | sed -n 's/^typedef struct \(zcb_\w*\) {.*/\1 a_\1[sizeof(\1)];/p')"
[[ $program == *zcb_desc* ]]

padded=$("$@" -x c -std=c11 -Wpadded -S -o /dev/null - <<<"$program" 2>&1 |
    grep 'to alignment boundary')
grep -q '^<stdin>' <<<"$padded"
! grep '/zcbuf/[a-z_]*\.h:' <<<"$padded"
