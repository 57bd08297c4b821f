#!/usr/bin/env bash
# example.sh EXAMPLE: it reads three frames of known brightness, and refuses what it cannot use.
set -euo pipefail
example=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export OPENCV_OPENCL_DEVICE=:ALL: OPENCV_OPENCL_CACHE_ENABLE=0

fail() {
    echo "$1" >&2
    exit 1
}

# The letters are the bytes of a red, green and blue channel: A is 65, a is 97 and z is 122.
number=0
for pixel in AAA zzz zAa; do
    {
        printf 'P6 68 34 255\n'
        for ((i = 0; i < 68 * 34; i++)); do printf %s "$pixel"; done
    } >"$folder/$((number++)).ppm"
done
video=$folder/%d.ppm

# check POLICY BYTES_COPIED
check() {
    diff <(ZCBUF_POLICY=$1 "$example" "$video") - <<END || fail "wrong output under $1"
frame 0: brightness 65
frame 1: brightness 122
frame 2: brightness 86
zcbuf copied $2 bytes
END
}
check must-share 0
check must-copy $((3 * 68 * 34 * (3 + 1)))

# refuses MESSAGE COMMAND...
refuses() {
    local status=0
    "${@:2}" 2>"$folder/error" || status=$?
    [[ $status == 1 ]] || fail "status $status from ${*:2}"
    grep -qF "$1" "$folder/error" || fail "no '$1' in: $(<"$folder/error")"
}
refuses "can read no frame" "$example" "$folder/absent.avi"
refuses "OpenCV has no OpenCL device" env OPENCV_OPENCL_DEVICE=disabled "$example" "$video"
