#!/usr/bin/env bash
# in-guest.sh itself: the other tests prove nothing unless a failure in the guest comes out of it.
# shellcheck source=tests/scripts/cases.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/cases.sh"
in_guest=$source_dir/tests/guest/in-guest.sh

case_the_command_goes_in_and_only_its_output_and_status_come_out() {
    # shellcheck disable=SC2016
    local text='a b,c $(false) "'$'\'\n*' status=0
    mkdir 'odd, name'
    echo before >file
    # shellcheck disable=SC2016
    TMPDIR="$PWD/odd, name" "$in_guest" bash -c \
        'cat file; echo after >file; ls /sys/class/net; echo "$0" >&2; exit 3' "$text" \
        >stdout 2>stderr || status=$?
    same "$status/$(<stdout)/$(<stderr)/$(<file)" $'3/before\nlo'"/$text/before"
}

case_the_time_limit_stops_the_guest() {
    exits 124 "$in_guest" --limit 1 sleep 1000
    says "stopped after 1 s"
}

case_no_guest_is_a_skip_unless_it_is_required() {
    XDG_CACHE_HOME=$PWD ZCBUF_REQUIRE_RUNTIMES='' exits 77 "$in_guest" true
    says "skipped guest: its kernel is not unpacked"
    XDG_CACHE_HOME=$PWD ZCBUF_REQUIRE_RUNTIMES=1 exits 1 "$in_guest" true
}

"$in_guest" --ready || exit
run_cases
