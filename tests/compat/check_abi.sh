#!/usr/bin/env bash
# check_abi.sh RELEASE_FOLDER INCLUDE_FOLDER COMPILER FLAG...: the headers keep that release's ABI.
set -euo pipefail

release=$1 include=$2
shift 2
"$@" -std=c11 -fsyntax-only -I"$release" -I"$include" "$(dirname "$0")/check_abi.c"
