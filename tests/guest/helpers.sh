# Sourced by the tests that run in the guest, under with-runtime.sh.
# shellcheck shell=bash
# shellcheck source=tests/scripts/cases.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/cases.sh"
export LC_ALL=C

# shellcheck disable=SC2034
single_planar=/dev/video0 multi_planar=/dev/video1
build=${ZCBUF_BUILD_DIR:?}
width=320 height=180
small_and_fast=(--size "${width}x$height" --rate 60)

matches() {
    [[ $output =~ $1 ]] || fail "the output lacks the pattern: $1"
}

# vivid paints eight colour bars at 75%, whose luma BT.601 gives. Its own rounding is coarse.
has_colour_bars() {
    od -An -v -tu1 -w$width | awk -v width=$width '
        BEGIN { split("1000 886 701 587 413 299 114 0", thousandths) }
        {
            for (x = 0; x < width; x++) {
                off = $(x + 1) - (16 + 219 * 0.75 * thousandths[int(8 * x / width) + 1] / 1000)
                wrong += off < -2.5 || off > 2.5
            }
        }
        END { exit wrong || !NR }'
}

# captures FRAMES ARGUMENT...: the camera program's own check passes. Apart from that, each frame
# ends with vivid's bars, and none comes back, as vivid writes the time on them. After a slow frame
# vivid may make the same one twice in a row, whereas a stale buffer repeats an older one.
captures() {
    local frames=$1
    shift
    exits 0 "$build/zcbuf-camera" "${small_and_fast[@]}" --frames "$frames" --check -o gray "$@"
    says "passed: $frames of $frames frames"
    matches ' ([0-9]+) descriptors open, then ([0-9]+)'
    same "${BASH_REMATCH[2]}" "${BASH_REMATCH[1]}"

    same "$(stat -c %s gray)" $((frames * width * height))
    rm -f frame.*
    split --bytes=$((width * height)) gray frame.
    cksum frame.* | cut -d ' ' -f 1 | uniq >changes
    same "$(sort changes | uniq --repeated)" ""
    (($(wc -l <changes) > frames / 2)) || fail "most frames are the same as the one before"
    tail --quiet --bytes=$width frame.* | has_colour_bars || fail "the bars are wrong"
}

# shares_by METHOD: the last capture imported each buffer once, and copied nothing.
shares_by() {
    says "method      $1, shared"
    says $'imports     4\n'
    says "copied      0 bytes to the GPU, 0 bytes to the CPU"
}

# conforms PROGRAM FILTER...: its cases pass, and none is skipped.
conforms() {
    exits 0 "$build/$1" --limit 120 "${@:2}"
    says " 0 failed, 0 skipped"
    echo "${output##*$'\n'}"
}
