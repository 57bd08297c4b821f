#!/usr/bin/env bash
# Unpacks what the guest needs from Debian 12's packages into the tests' cache. Nothing is
# installed. Failing here only means skipped tests.
#  - Linux 6.12, which has udmabuf and a dma-heap where 6.1 has neither, with BusyBox to start it.
#  - lavapipe 25 from the backports, which imports dma-bufs.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/runtimes/folders.sh
source "$here/../runtimes/folders.sh"
# shellcheck source=scripts/scratch-apt.sh
source "$here/../../scripts/scratch-apt.sh"

# Sources that cannot be reached fail the update, and the others are still fetched.
update_lists() {
    scratch_apt apt-get -qq "$@" update || true
}

# Appends a module to the boot order, after those that it needs.
add_module() {
    local name=$1 needed
    [[ ! -e initramfs/$name.ko ]] || return 0
    find unpacked -name "${name//[-_]/[-_]}.ko.xz" -exec "$busybox" xzcat {} + >"initramfs/$name.ko"
    [[ -s initramfs/$name.ko ]] || { echo "The kernel's package has no module $name." >&2 && false; }
    for needed in $(grep -az ^depends= "initramfs/$name.ko" | tr -d '\0' | sed 's/.*=//; y/,-/ _/'); do
        add_module "$needed"
    done
    echo "$name" >>initramfs/modules
}

fetch_kernel() {
    local image module busybox=$PWD/unpacked/bin/busybox
    update_lists
    image=$(LC_ALL=C scratch_apt apt-cache depends linux-image-6.12-amd64 |
        sed -n 's/^ *Depends: \(linux-image-.*\)/\1/p')
    scratch_apt apt-get -qq download "${image:-linux-image-6.12-amd64}" busybox-static
    dpkg-deb --extract busybox-static_*.deb unpacked
    dpkg-deb --extract linux-image-*.deb unpacked

    mkdir initramfs
    cp "$busybox" initramfs/
    cp "$busybox" result/
    for module in 9pnet_virtio 9p overlay vivid vgem; do
        add_module "$module"
    done
    (cd initramfs && find . | "$busybox" cpio -o -H newc) >result/initramfs
    cp unpacked/boot/vmlinuz-* result/kernel
}

# The backports lie beside the release, on whichever mirror this machine uses for that.
fetch_lavapipe() {
    local mirror backports=(-o Dir::Etc::SourceList="$PWD/backports.list" -o Dir::Etc::SourceParts=-)
    update_lists
    # shellcheck disable=SC2016
    mirror=$(scratch_apt apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' \
        'Codename: bookworm' | sed -n 1p)
    [[ $mirror ]] || { echo "APT has no source for Debian 12." >&2 && false; }
    echo "deb $mirror bookworm-backports main" >backports.list
    update_lists "${backports[@]}"
    scratch_apt apt-get -qq "${backports[@]}" download mesa-vulkan-drivers
    dpkg-deb --extract mesa-vulkan-drivers_*.deb unpacked
    cp unpacked/usr/lib/*/libvulkan_lvp.so result/
    sed 's|"[^"]*libvulkan_lvp.so"|"./libvulkan_lvp.so"|' \
        unpacked/usr/share/vulkan/icd.d/lvp_icd*.json >result/icd.json
}

# provide FOLDER WHAT FUNCTION: the function fills ./result, which then appears as the folder, whole
# or not at all.
provide() {
    [[ ! -d $1 ]] || return 0
    echo "Unpacking $2 into $1"
    # Not a condition, where bash would ignore set -e.
    set +e
    (
        set -e
        mkdir -p "$tests_cache"
        scratch=$(mktemp -d "$1.XXXXXX")
        trap 'rm -rf "$scratch"' EXIT
        cd "$scratch"
        mkdir result
        "$3"
        mv --no-target-directory result "$1" 2>/dev/null
    )
    set -e
    [[ -d $1 ]] || echo "Could not get $2, so the tests that need it cannot run." >&2
}

if [[ $HOSTTYPE != x86_64 ]] || ! command -v apt-get >/dev/null; then
    echo "The guest is made of Debian 12's packages for x86-64, so its tests cannot run here."
    exit 0
fi
provide "$guest_kernel_folder" "Linux 6.12" fetch_kernel
provide "$lavapipe_25_folder" "lavapipe 25" fetch_lavapipe
