#!/usr/bin/env bash
# The whole pipeline on moving frames, shared and copied.
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/../video/helpers.sh"

scene=(--size 101x139 --format yuv420p --frames 5)

if [[ $ZCBUF_TEST_RUNTIME == nvidia-* ]]; then
    # It shares nothing at the fixed address that the frames need.
    ZCBUF_POLICY=must-share refuses 1 "its CPU address may move" "${scene[@]}"
    passes 5 "${scene[@]}" -o shared.y4m
else
    ZCBUF_POLICY=must-share passes 5 "${scene[@]}" -o shared.y4m
    holds stdout "zcbuf copied 0 bytes to the GPU and 0 back"
fi
grep -qE '^[1-9][0-9]{2,} points followed' stdout || die "hardly any points were followed"
grep -qE '^zcbuf( +[0-9.]+){4}  [0-3] of 3$' stdout || die "zcbuf's times are missing"
grep -qE '^blocking copies( +[0-9.]+){4}  [0-3] of 3$' stdout || die "the rival's times are missing"

# With the video on standard output, the report goes to standard error.
ZCBUF_POLICY=must-copy exits 0 "$program" --check "${scene[@]}" -o -
holds stderr "passed: 5 of 5 frames"
holds stderr "frames      copied by opencl.mirror"
same stdout shared.y4m

header=$(head -n 1 shared.y4m)
[[ $header == "YUV4MPEG2 W101 H139 "* ]] || die "the header is ${header@Q}"
(($(wc -c <shared.y4m) == ${#header} + 1 + 5 * (6 + 101 * 139))) || die "frames are missing"

# The picture is dimmed, so white is what was drawn. The trails grow from frame to frame.
white_in_frame() {
    head -c $((${#header} + 1 + $1 * (6 + 101 * 139))) shared.y4m | tail -c $((101 * 139)) |
        tr -dc '\377' | wc -c
}
(($(white_in_frame 1) > 0 && $(white_in_frame 5) > $(white_in_frame 1))) || die "no trails grew"
