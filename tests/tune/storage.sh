#!/usr/bin/env bash
# storage.sh damage|disks, inside with-runtime.sh: what the commands make of a profile that was
# edited or cut short, and of a cache folder on a disk that is full or read-only.
topic=$1
here=$(realpath "${BASH_SOURCE[0]}")
# shellcheck source=tests/video/helpers.sh
source "${here%/tune/*}/video/helpers.sh" "$ZCBUF_BUILD_DIR/zcbuf"

tune() {
    exits "$1" "$program" tune
    holds stdout "First choices"
}

doctor_says() {
    exits 0 "$program" doctor --untimed --json
    holds stdout "\"profile_state\": \"$1"
    holds stdout "\"tuned\": $2"
}

tune_afresh() {
    tune 0
    profiles=("$XDG_CACHE_HOME"/zcbuf/*)
    profile=${profiles[0]}
    cp "$profile" whole
}

# The old profile is the folder's only file, and is as it was.
fails_to_store() {
    tune 1
    holds stderr "cannot store the profile ($1) as $profile"
    same whole "$profile"
    [[ $(echo "$XDG_CACHE_HOME"/zcbuf/*) == "$profile" ]] || die "a draft was left"
}

damage() {
    tune_afresh
    { printf '\xEF\xBB\xBF' && sed 's/.*/  \U& # note\r/' whole; } >"$profile"
    doctor_says 'read"' true
    sed '/^driver/q' whole | head -c -3 >"$profile"
    doctor_says "ignored: it is cut short" false
    exits 0 "$program" doctor --untimed
    holds stdout "$profile"
    holds stdout "ignored: it is cut short"

    "$program" tune >beside &
    tune 0
    wait $! || die "one of two at once failed"
    doctor_says 'read"' true
}

disks() {
    mount -t tmpfs -o size=256k tmpfs "$XDG_CACHE_HOME"
    tune_afresh
    exits 1 dd if=/dev/zero of="$XDG_CACHE_HOME/filler" bs=4k count=1k
    fails_to_store "No space left on device"
    rm "$XDG_CACHE_HOME/filler"

    mount -o remount,ro,bind "$XDG_CACHE_HOME"
    fails_to_store "Read-only file system"
    doctor_says 'read"' true
    XDG_CACHE_HOME+=/not/there tune 1
    holds stderr "Read-only file system"
}

# The disk is mounted in a namespace of the test's own.
case $topic in
damage) damage ;;
in-namespace) disks ;;
disks)
    if ! unshare -rm mount -t tmpfs tmpfs "$XDG_CACHE_HOME" 2>stderr; then
        echo "skipped: this user may not mount in a namespace: $(<stderr)" >&2
        exit 77
    fi
    unshare -rm "$here" in-namespace
    ;;
*) die "there is no topic $topic" ;;
esac
