#!/usr/bin/env bash
# check_comments.sh HEADER...: each function has a comment of its own.
set -euo pipefail

awk '/^ZCB_API/ && before !~ /\*\/$/ { print FILENAME ":" FNR ": no comment: " $0; bare = 1 }
     { before = $0 }
     END { exit bare }' "$@"
