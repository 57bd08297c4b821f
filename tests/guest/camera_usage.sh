#!/usr/bin/env bash
# camera_usage.sh PROGRAM: what zcbuf-camera refuses before it needs a camera.
# shellcheck source=tests/scripts/cases.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/cases.sh"
export LC_ALL=C
program=$(realpath "$1")

# refuses STATUS MESSAGE ARGUMENT...
refuses() {
    exits "$1" "$program" "${@:3}"
    says "$2"
}

case_help() {
    exits 0 "$program" --help
    says "--heap NAME"
}

case_bad_options() {
    refuses 2 "'--fast' is not an option" --fast absent
    refuses 2 "'-x' is not an option" -xh absent
    refuses 2 "'--heap' needs a value" absent --heap
    refuses 2 "--frames '0' is not a number" --frames 0 absent
    refuses 2 "--pitch '-1' is not a number" --pitch -1 absent
    refuses 2 "--rate '4294967296' is not a number" --rate 4294967296 absent
    refuses 2 "--size '640x0' is not WxH" --size 640x0 absent
    refuses 2 "'two' is a second camera" one two
}

case_what_is_no_camera() {
    refuses 1 "cannot open '%s\\x1b[2J': No such file" $'%s\e[2J'
    touch file
    refuses 1 "'file' is not a V4L2 device" file
}

run_cases
