# shellcheck shell=bash
# Sourced by each test, whose first argument is the program. Tests run in a folder of their own.
set -euo pipefail
export LC_ALL=C

program=$(realpath "$1")
folder=$(mktemp -d -t zcbuf-video.XXXXXX)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

die() {
    printf 'FAILED: %s\n' "$1" >&2
    caller 0 >&2 || true
    caller 1 >&2 || true
    tail -n 20 stdout stderr 2>/dev/null | cat -v >&2
    exit 1
}

# exits STATUS COMMAND...: leaves what the command printed in the files stdout and stderr.
exits() {
    local expected=$1 status=0
    shift
    "$@" >stdout 2>stderr || status=$?
    ((status == expected)) || die "status $status, not $expected, from ${*@Q}"
}

holds() {
    grep -aqF -- "$2" "$1" || die "$1 lacks ${2@Q}"
}

same() {
    cmp -- "$1" "$2" >&2 || die "$1 and $2 differ"
}

# passes FRAMES ARGUMENT...: the program's check passes on that many frames.
passes() {
    local frames=$1
    shift
    exits 0 "$program" --check "$@"
    holds stdout "passed: $frames of $frames frames"
}

# refuses STATUS MESSAGE ARGUMENT...
refuses() {
    local status=$1 message=$2
    shift 2
    exits "$status" "$program" "$@"
    holds stderr "$message"
}

# bytes VALUE...
bytes() {
    printf '%b' "$(printf '\\x%02x' "$@")"
}

# noise COUNT [SEED]: the same bytes every time.
noise() {
    printf '%b' "$(awk -v count="$1" -v state="${2:-1}" 'BEGIN {
        for (i = 0; i < count; i++) {
            state = state * 16807 % 2147483647
            printf "\\x%02x", state % 256
        }
    }')"
}

# noisy_y4m TAGS FRAME_BYTES FRAMES
noisy_y4m() {
    local frame
    echo "YUV4MPEG2 $1"
    for ((frame = 1; frame <= $3; frame++)); do
        echo FRAME
        noise "$2" "$frame"
    done
}
