#!/usr/bin/env bash
# Real Y4M in both directions, and the demo script.
demo=$(realpath "$(dirname "$0")/../../scripts/demo.sh")
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/helpers.sh"

if ! command -v ffmpeg >/dev/null; then
    echo "skipped: there is no ffmpeg" >&2
    exit 77
fi

# pattern PIXEL_FORMAT OUTPUT_OPTION...: five frames of an odd size.
pattern() {
    ffmpeg -nostdin -y -loglevel error -f lavfi -i testsrc=size=45x27:rate=25 -frames:v 5 \
        -pix_fmt "$1" -strict -1 "${@:2}"
}

for format in yuv420p yuv411p yuv422p yuv444p yuva444p gray; do
    pattern $format in.y4m
    passes 5 in.y4m -o from-y4m.y4m
    pattern $format -f rawvideo in.raw
    passes 5 --size 45x27 --format $format in.raw -o from-raw.y4m
    same <(tail -n +2 from-y4m.y4m) <(tail -n +2 from-raw.y4m)
done
pattern yuvj420p in.y4m
passes 5 in.y4m -o out.y4m
holds stdout "full range"
pattern yuv420p10le in.y4m
refuses 1 "'420p10' is not supported" in.y4m

# ffmpeg reads the same pixels back.
ffmpeg -nostdin -loglevel error -i out.y4m -f rawvideo -pix_fmt gray out.raw
(($(wc -c <out.raw) == 5 * 45 * 27)) || die "ffmpeg did not find five frames"
same <(tail -c $((45 * 27)) out.raw) <(tail -c $((45 * 27)) out.y4m)

build="-my build"
mkdir -- "$build"
ln -s "$program" "./$build/zcbuf-video"
VIDEO='' exits 0 "$demo" "$build"
holds stdout "passed: 120 of 120 frames"
holds stdout "demo.y4m"

pattern yuv420p10le -c:v ffv1 deep.mkv
# shellcheck disable=SC2016 # The name is meant to look like a command.
for name in '-i a "b'\'' $(touch ran).mkv' 'take:1.mkv'; do
    cp deep.mkv "./$name"
    VIDEO=$name exits 0 "$demo" "$build"
    holds stdout "passed: 5 of 5 frames"
done
[[ ! -e ran ]] || die "a file name was run as a command"

cp "./$build/demo.y4m" kept.y4m
echo "no video" >text.mkv
VIDEO=text.mkv exits 1 "$demo" "$build"
holds stderr "ffmpeg did not finish"
VIDEO=absent.mkv exits 1 "$demo" "$build"
holds stderr "there is no file 'absent.mkv'"
VIDEO=$build/demo.y4m exits 1 "$demo" "$build"
holds stderr "is where the result goes"
same "./$build/demo.y4m" kept.y4m

# An ffmpeg that fails after delivering whole frames still fails the demo.
mkdir failing
printf '#!/bin/sh\ncat kept.y4m\nexit 1\n' >failing/ffmpeg
chmod +x failing/ffmpeg
PATH=$PWD/failing:$PATH VIDEO=deep.mkv exits 1 "$demo" "$build"
holds stdout "passed: 5 of 5 frames"
holds stderr "ffmpeg did not finish"
