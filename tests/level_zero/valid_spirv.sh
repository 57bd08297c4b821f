#!/usr/bin/env bash
# valid_spirv.sh COMMAND...: what it writes must be SPIR-V by OpenCL's rules, which Level Zero's
# follow. The stand-in driver does not run it, so nothing else would notice.
set -euo pipefail

if ! command -v spirv-val >/dev/null; then
    echo "skipped: there is no spirv-val (package spirv-tools)"
    [[ ${ZCBUF_REQUIRE_RUNTIMES:-} != 1 ]] && exit 77
    exit 1
fi
"$@" | spirv-val --target-env opencl1.2 -
