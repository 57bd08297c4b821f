#!/usr/bin/env bash
# expand_macros.sh INCLUDE_FOLDER COMPILER LANGUAGE STANDARD...: the macros give no warning.
set -euo pipefail

include=$1 compiler=$2 language=$3
shift 3
if ! command -v "$compiler" >/dev/null; then
    echo "skipped headers: there is no $compiler"
    exit 77
fi
for standard; do
    echo "compiling as $standard"
    "$compiler" -x "$language" -std="$standard" -Wall -Wextra -pedantic -Werror -fsyntax-only \
        -I"$include" "$(dirname "$0")/macros.c"
done
