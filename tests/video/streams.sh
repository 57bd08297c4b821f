#!/usr/bin/env bash
# Files and pipes, whole and broken.
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/helpers.sh"

size=$((9 * 7 + 2 * 5 * 4))
noisy_y4m "W9 H7 F25:1 Ip" $size 7 >in
passes 7 in -o want
holds stdout "frames a second"
holds stdout "worst"

# first_frames COUNT: the file "got" is that many frames of "want".
first_frames() {
    head -c $(($(head -n 1 want | wc -c) + $1 * (6 + 9 * 7))) want >start
    same got start
}

# A pipe that delivers in crumbs, and video on standard output under either name.
for name in - /dev/stdout; do
    dd if=in bs=5 status=none | exits 0 "$program" - -o "$name"
    same stdout want
    holds stderr "frames a second"
done

# A longer old file is replaced whole.
noise 2000 >got
passes 3 in --frames 3 -o got
first_frames 3

name=$'-a "b\' %s $(c):\n*.y4m'
cp in "./$name"
passes 7 -o "$name.out" -- "$name"
same "./$name.out" want

{
    echo "YUV4MPEG2 XLATER=1 Ip H7  Zfuture F25:1 C420mpeg2 W9"
    for frame in {1..7}; do
        echo "FRAME Ipp? XN=$frame"
        noise $size "$frame"
    done
} >tagged
passes 7 tagged -o got
same got want

for frame in {1..7}; do noise $size "$frame"; done >raw
for format in yuv420p nv12; do
    passes 7 --size 9x7 --format $format --rate 25 raw -o got
    same got want
done

# Damage costs only the frames from there on.
head -c -10 in >short
refuses 1 "frame 7: it is cut short: 10 of its $size bytes are missing" short -o got
first_frames 6
head -c -$((size + 3)) in >short
refuses 1 "frame 7: the FRAME line is cut short after 3 bytes" short -o got
first_frames 6
head -c -1 raw | refuses 1 "frame 7: it is cut short: 1 of its $size bytes" \
    --size 9x7 --format nv12 --rate 25 - -o got
first_frames 6
cat in in >joined
refuses 1 "frame 8: found 'YUV4MPEG2' where FRAME should be" joined -o got
first_frames 7

# With no frame to write, the old output stays.
head -n 1 in >bare
refuses 1 "it holds no frames" --check bare -o got
refuses 1 "this is Y4M, not raw" --size 9x7 --format gray in -o got
first_frames 7

refuses 1 "cannot write to '/dev/full': No space left" in -o /dev/full
report_to_full_disk() { "$program" in >/dev/full; }
exits 1 report_to_full_disk
holds stderr "cannot write the report"

# The reader leaves after the header, while the input is open but quiet.
mkfifo quiet
exec 3<>quiet
{
    printf 'YUV4MPEG2 W2048 H1024 Cmono\nFRAME\n'
    head -c $((2048 * 1024)) /dev/zero
} >quiet 3>&- &
to_brief_reader() { "$program" quiet -o - | head -n 1; }
exits 1 to_brief_reader
holds stderr "the reader has closed the pipe"
exec 3>&-
wait

# The scene has edges, and moves.
for format in bgr24 yuv420p; do
    passes 2 --scene --size 97x61 --format $format --frames 2 -o scene
    tail -c $((97 * 61)) scene >second
    head -c -$((97 * 61 + 6)) scene | tail -c $((97 * 61)) >first
    ! cmp -s first second || die "the $format scene stands still"
done
