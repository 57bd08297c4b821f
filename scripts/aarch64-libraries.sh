#!/usr/bin/env bash
# Unpacks the arm64 packages of cmocka and Jansson into the tests' cache, where cmake/aarch64.cmake
# looks. APT keeps its lists in a scratch folder, so this needs no root and changes no system file.
set -euo pipefail
# shellcheck source=tests/runtimes/folders.sh
source "$(dirname "${BASH_SOURCE[0]}")/../tests/runtimes/folders.sh"
# shellcheck source=scripts/scratch-apt.sh
source "$(dirname "${BASH_SOURCE[0]}")/scratch-apt.sh"

packages=(libcmocka0 libcmocka-dev libjansson4 libjansson-dev)
root=$tests_cache/aarch64
[[ ! -d $root ]] || exit 0

fail() {
    echo "$1" >&2
    exit 1
}

command -v apt-get >/dev/null || fail "Fetching the arm64 libraries takes Debian's or Ubuntu's APT."
echo "Unpacking ${packages[*]} for arm64 into $root"
mkdir -p "$tests_cache"
scratch=$(mktemp -d "$root.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir root

apt_get() {
    scratch_apt apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 "$@"
}

# Sources that have no arm64 lists fail the update, and the others are still fetched.
apt_get update || true
apt_get download "${packages[@]}" ||
    fail "APT's sources lack these for arm64. On Ubuntu, add a source for its ports archive."
for package in ./*.deb; do
    dpkg-deb --extract "$package" root
done
# With the cross compiler's libc beside them, the folder is a root for qemu-user.
ln -s /usr/aarch64-linux-gnu/lib root/lib
# The folder appears whole or not at all. Another run may have been faster.
mv --no-target-directory root "$root" 2>/dev/null || [[ -d $root ]]
