# Sourced by tests of shell scripts. Each function named case_* runs in an empty folder of its own.
# shellcheck shell=bash

# shellcheck disable=SC2034
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

fail() {
    printf '%s\n' "$1" "--- output:" "${output:-}" >&2
    exit 1
}

# exits STATUS COMMAND...: runs the command, and keeps what it printed in $output.
exits() {
    local wanted=$1 status=0
    shift
    output=$("$@" 2>&1) || status=$?
    ((status == wanted)) || fail "exit status $status, not $wanted: $*"
}

says() {
    [[ $output == *"$1"* ]] || fail "the output lacks: $1"
}

never_says() {
    [[ $output != *"$1"* ]] || fail "the output has: $1"
}

same() {
    [[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}

# mock PATH: makes a program of the bash script on standard input.
mock() {
    mkdir -p "$(dirname "$1")"
    { echo "#!$BASH" && cat; } >"$1"
    chmod +x "$1"
}

run_cases() {
    local name folder status failures=0
    for name in $(compgen -A function case_); do
        folder=$(mktemp -d)
        # Not a condition, where bash would ignore set -e.
        (
            set -euo pipefail
            cd "$folder"
            "$name"
        )
        status=$?
        rm -rf "$folder"
        if ((status)); then
            echo "FAILED ${name#case_}"
            failures=$((failures + 1))
        else
            echo "ok ${name#case_}"
        fi
    done
    ((failures == 0))
}
