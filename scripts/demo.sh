#!/usr/bin/env bash
# Runs the video program with its check: on the file that VIDEO names, or else on a generated scene.
set -euo pipefail

die() {
    printf 'demo: %s\n' "$1" >&2
    exit "${2:-1}"
}

[[ $# -eq 1 ]] || die "usage: [VIDEO=FILE] $0 BUILD_FOLDER" 2
build=$1
[[ $build == /* ]] || build=./$build
program=$build/zcbuf-video
result=$build/demo.y4m
video=${VIDEO:-}
[[ -x $program ]] || die "${program@Q} is missing; build it with make"

if [[ -z $video ]]; then
    "$program" --scene --frames 120 --check --output "$result"
else
    [[ -e $video ]] || die "there is no file ${video@Q}"
    [[ ! $video -ef $result ]] || die "${video@Q} is where the result goes; move it elsewhere first"
    command -v ffmpeg >/dev/null || die "VIDEO needs ffmpeg, which is not installed"

    # "file:" stops ffmpeg from reading the name as an option or a URL. It converts only pixel
    # formats that are not in the list.
    statuses=(0 0)
    ffmpeg -nostdin -loglevel error -i "file:$video" -map 0:V:0 \
        -vf 'format=yuv420p|yuvj420p|yuv422p|yuvj422p|yuv444p|yuvj444p|gray' -f yuv4mpegpipe - |
        "$program" --check --output "$result" - || statuses=("${PIPESTATUS[@]}")
    ((statuses[0] == 0)) || die "ffmpeg did not finish decoding ${video@Q}"
    ((statuses[1] == 0)) || exit "${statuses[1]}"
fi
printf '\nThe edges are in %q. To watch them: ffplay %q\n' "$result" "$result"
