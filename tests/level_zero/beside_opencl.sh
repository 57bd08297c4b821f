#!/usr/bin/env bash
# beside_opencl.sh ZCBUF WITH_RUNTIME: run on an integrated GPU's OpenCL, this adds its Level Zero.
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/../video/helpers.sh"

both=("$2" standin-level-zero-integrated env -u ZCBUF_DEVICE -u ZCBUF_OPENCL_LIBRARY)
for name in OCL_ICD_VENDORS "${!ZCBUF_STANDIN_OPENCL@}"; do
    both+=("$name=${!name}")
done
"${both[@]}" true
bench=("${both[@]}" "$program" bench --quick --json --workload sparse)

exits 0 "${bench[@]}" --device auto
holds stdout '"opencl:0"'
exits 0 "${bench[@]}"
holds stdout '"opencl:0"'
holds stderr "level_zero:0 is left out"
