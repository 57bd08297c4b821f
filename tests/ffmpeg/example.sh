#!/usr/bin/env bash
# example.sh EXAMPLE: its brightness is that of the frames as the ffmpeg command decodes them.
set -euo pipefail

if ! command -v ffmpeg >/dev/null; then
    exec "$(dirname "$0")/../runtimes/missing.sh" example.ffmpeg "there is no ffmpeg command"
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

ffmpeg -v error -f lavfi -i testsrc2=98x50,fade=in:0:10 -frames:v 10 -c:v mpeg4 -bf 2 \
    "$folder/clip.mp4" -nostdin
ffmpeg -v error -nostdin -i "$folder/clip.mp4" -vf extractplanes=y -f rawvideo - |
    od -An -v -tu1 -w$((98 * 50)) |
    awk '{ sum = 0; for (i = 1; i <= NF; i++) sum += $i; printf "%.2f\n", sum / 98 / 50 }' \
        >"$folder/wanted"

"$1" "$folder/clip.mp4" | diff "$folder/wanted" -
[[ $(sort -u "$folder/wanted" | wc -l) == 10 ]]
