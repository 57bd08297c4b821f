#!/usr/bin/env bash
# Runs a command as root under an emulated Linux 6.12, which has udmabuf, a dma-heap and two `vivid`
# cameras, and no network. The command sees this machine's files, but its changes to them are lost.
# Exits as the command does, with 124 past the time limit, or with 77 if there is no guest.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/runtimes/folders.sh
source "$here/../runtimes/folders.sh"

usage() {
    printf '%s\n' "$1" "usage: in-guest.sh [--limit SECONDS] COMMAND..." \
        "       in-guest.sh --ready    (only tells whether there is a guest)" >&2
    exit 2
}

missing() {
    if [[ ${ZCBUF_REQUIRE_RUNTIMES:-} == 1 ]]; then
        echo "the guest is required (ZCBUF_REQUIRE_RUNTIMES=1), but $1" >&2
        exit 1
    fi
    echo "skipped guest: $1" >&2
    exit 77
}

# Kernels compile slowly under emulation, so the folder for them is the one that outlives a guest.
print_job() {
    local name
    echo 'set -e'
    for name in PATH HOME XDG_CACHE_HOME ZCBUF_REQUIRE_RUNTIMES ZCBUF_BUILD_DIR "${!ZCBUF_TEST_@}"; do
        [[ ! -v $name ]] || printf 'export %s=%q\n' "$name" "${!name}"
    done
    echo 'export TMPDIR=/dev/shm XDG_RUNTIME_DIR=/dev/shm'
    printf 'mkdir -p %q\n' "$tests_cache/kernels"
    printf 'mount --bind /dev/kernels %q\n' "$tests_cache/kernels"
    printf 'cd %q\nexec --' "$PWD"
    printf ' %q' "$@"
}

# share TAG FOLDER [OPTIONS]
share() {
    machine+=(-virtfs "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:-}")
}

limit=600
if [[ ${1:-} == --limit ]]; then
    [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || usage "--limit takes a number of seconds"
    limit=$2
    shift 2
fi
(($#)) || usage "a command is needed"
[[ $HOSTTYPE == x86_64 ]] || missing "it runs this machine's programs, which are not for x86-64"
command -v qemu-system-x86_64 >/dev/null || missing "there is no QEMU (package qemu-system-x86)"
[[ -d $guest_kernel_folder ]] ||
    missing "its kernel is not unpacked (make test-all does that on Debian 12)"
[[ $1 != --ready ]] || exit 0

scratch=$(mktemp -d -t zcbuf-guest.XXXXXX)
emulator=
trap '[[ ! $emulator ]] || kill "$emulator"; wait; rm -rf "$scratch"' EXIT
mkdir -p "$scratch/job" "$tests_cache/guest-kernels"
touch "$scratch"/job/{stdout,stderr}
print_job "$@" >"$scratch/job/command"

# Linux unpacks one archive after another, so a change to init.sh needs no new set-up.
cp "$here/init.sh" "$scratch/init"
{
    cat "$guest_kernel_folder/initramfs"
    (cd "$scratch" && echo init | "$guest_kernel_folder/busybox" cpio -o -H newc 2>/dev/null)
} >"$scratch/initramfs"

# One old processor, because atomics and wide vectors are slow to emulate. With libraries at fixed
# addresses (norandmaps), the code that QEMU has translated serves the next process too. On a busy
# machine the kernel's check of the timer can fail.
machine=(-accel tcg -cpu Nehalem -m 2G -nodefaults -no-user-config -nic none -display none
    -no-reboot -serial stdio -kernel "$guest_kernel_folder/kernel" -initrd "$scratch/initramfs"
    -append 'console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests norandmaps no_timer_check')
share root / ,readonly=on
share job "$scratch/job"
share kernels "$tests_cache/guest-kernels"

timeout --foreground --kill-after=5 "$limit" qemu-system-x86_64 "${machine[@]}" \
    </dev/null >"$scratch/console" 2>&1 &
emulator=$!
follow=(tail --bytes=+1 --follow --sleep-interval=0.1 --pid="$emulator")
"${follow[@]}" "$scratch/job/stdout" &
"${follow[@]}" "$scratch/job/stderr" >&2 &
ending=0
wait "$emulator" || ending=$?
emulator=
wait

[[ ! -s $scratch/job/status ]] || exit "$(<"$scratch/job/status")"
tail -n 30 "$scratch/console" >&2
if ((ending == 124 || ending == 137)); then
    echo "The guest was stopped after $limit s." >&2
    exit 124
fi
echo "The guest stopped before the command had ended." >&2
exit 1
