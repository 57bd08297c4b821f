#!/usr/bin/env bash
# settings.sh PROGRAM, on PoCL: the variables of 0.1 are read, and take their values.
# NEVER EDIT THIS FILE.
set -euo pipefail

program=$1

# is_read VARIABLE DEVICE: a wrong value stops the device from opening, and is named.
is_read() {
    local message
    message=$(env "$1=nonsense" "$program" "$2" 2>&1) || true
    echo "$1: $message"
    [[ $message == *nonsense* ]]
}

for variable in DEVICE METHOD POLICY PROFILE WAIT; do
    is_read ZCBUF_$variable auto
done
for api in cuda level_zero opencl vulkan; do
    if [[ $("$program" unknown 2>&1 || true) == *"$api"* ]]; then
        is_read "ZCBUF_${api^^}_LIBRARY" $api
    else
        echo "not checked: this build has no $api"
    fi
done

ZCBUF_POLICY=fastest ZCBUF_PROFILE=all ZCBUF_WAIT=fast ZCBUF_DEVICE=opencl "$program" auto
ZCBUF_POLICY=must-share ZCBUF_PROFILE=timings ZCBUF_WAIT=sleep ZCBUF_DEVICE=opencl:0 "$program" auto
ZCBUF_POLICY=must-copy ZCBUF_PROFILE=none ZCBUF_METHOD=opencl.mirror ZCBUF_DEVICE=auto \
    "$program" auto

# Only a traced CUDA program reads this one.
grep -rqF '"ZCBUF_CUPTI"' "$(dirname "$0")/../../../tools"
