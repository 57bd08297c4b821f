#!/usr/bin/env bash
# The right pixels come out, for every layout, size and policy.
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/helpers.sh"

# Known answers. They follow from the formulas in docs/video.md, not from the program's reference.
# Each picture has more than 16 pixels, so both the vector path and the tail take part.

# rows COUNT VALUE...
rows() {
    local i
    for ((i = 0; i < $1; i++)); do bytes "${@:2}"; done
}

# gives WIDTH HEIGHT ARGUMENT...: the input file "in" turns into the frames in "frames".
gives() {
    printf 'YUV4MPEG2 W%d H%d F30:1 Ip A0:0 Cmono XCOLORRANGE=FULL\n' "$1" "$2" | cat - frames >want
    exits 0 "$program" --check "${@:3}" in -o got
    same got want
}

frame_of() {
    echo FRAME
    rows "$@"
}

# A dot gives a ring; a ramp gives half as much at the borders; a tall step saturates.
{
    rows 2 0 0 0 0 0 && bytes 0 0 100 0 0 && rows 2 0 0 0 0 0
    rows 5 0 10 20 30 40
    rows 5 0 && rows 5 10 && rows 5 20 && rows 5 30 && rows 5 40
    rows 5 255 255 0 0 0
} >in
{
    frame_of 5 0 && bytes 0 100 100 100 0 0 100 0 100 0 0 100 100 100 0 && rows 5 0
    frame_of 5 20 40 40 40 20
    frame_of 5 20 && rows 15 40 && rows 5 20
    frame_of 5 0 255 255 0 0
} >frames
gives 5 5 --size 5x5 --format gray

# A step of gray g gives 2g on both sides. 100 of red, green and blue are grays of 30, 59 and 11.
{ rows 9 0 0 0 100 0 0 && rows 9 0 0 0 0 100 0 && rows 9 0 0 0 0 0 100; } >in
{ frame_of 18 60 && frame_of 18 118 && frame_of 18 22; } >frames
gives 2 9 --size 2x9 --format rgb24
{ frame_of 18 22 && frame_of 18 118 && frame_of 18 60; } >frames
gives 2 9 --size 2x9 --format bgr24

# Limited range takes 10 to 0, 66 to 58, and both 235 and 250 to 255. Chroma plays no part.
luma_steps() {
    echo "YUV4MPEG2 W2 H9 Ip $1"
    frame_of 9 10 66 && noise 10
    frame_of 9 235 250 && noise 10
}
luma_steps C420 >in
{ frame_of 18 116 && frame_of 18 0; } >frames
gives 2 9
{ frame_of 18 112 && frame_of 18 30; } >frames
gives 2 9 --range full
luma_steps XCOLORRANGE=FULL >in
gives 2 9

# Sizes round one vector and one group, against the reference.
for size in 1x1 1x37 37x1 4x4 3x11 64x64 67x63; do
    pixels=$((${size/x/*}))
    noise $((3 * pixels)) >in
    passes 1 --size "$size" --format bgr24 in
    passes 3 --size "$size" --format gray --range limited in
done

# More frames than the ring has slots, so that a stale slot would show.
noisy_y4m "W33 H17" $((33 * 17 + 2 * 17 * 9)) 11 >in
passes 11 in -o fastest.y4m
passes 11 in --policy must-copy --sleep -o copy.y4m
holds stdout "mirror, copied"
same fastest.y4m copy.y4m
if [[ $ZCBUF_TEST_RUNTIME == pocl-remote ]]; then
    refuses 1 "share" in --policy must-share
else
    passes 11 in --policy must-share -o share.y4m
    holds stdout ", shared"
    holds stdout " 0 bytes to the GPU, 0 bytes to the CPU"
    same fastest.y4m share.y4m
fi

# Without --check the input may be memory of another kind.
exits 0 "$program" in -o unchecked.y4m
same fastest.y4m unchecked.y4m
