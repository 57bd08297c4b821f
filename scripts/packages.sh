#!/usr/bin/env bash
# packages.sh GOAL...: names the Debian or Ubuntu packages that the goals lack, and installs those.
# The goals are demo, video, test, guest, frameworks, deb, format, lint, aarch64 and ci. GPU drivers
# and toolkits are never installed.
set -euo pipefail
# shellcheck source=scripts/drivers.sh
source "$(dirname "${BASH_SOURCE[0]}")/drivers.sh"

vendors=${OPENCL_VENDOR_PATH:-/etc/OpenCL/vendors}

has() {
    command -v "$1" >/dev/null
}

# ---- What each goal needs: these print package names ----

# tool COMMAND PACKAGE: a command that came some other way will do.
tool() {
    has "$1" || echo "$2"
}

# Vendors ship loaders of their own, which Debian's would replace.
opencl_loader() {
    library_loads libOpenCL.so.1 || echo ocl-icd-libopencl1
}

build_needs() {
    tool cc gcc
    tool cmake cmake
    printf '%s\n' libc6-dev opencl-c-headers libjansson-dev libdw-dev
}

# A Python that came some other way brings its own pip and headers.
python_needs() {
    python3 -m pip --version >/dev/null 2>&1 || echo python3-pip
    tool python3-config python3-dev
}

# The demo's CUDA kernels need nvcc. libmali works with no loader, where clinfo cannot see it.
has_gpu_outside_loader() {
    if library_loads libmali.so || library_loads libmali.so.1; then
        return 0
    fi
    library_loads libcuda.so.1 && nvidia_gpu_answers && { has nvcc || has /usr/local/cuda/bin/nvcc; }
}

opencl_lists_gpu() {
    clinfo --raw 2>/dev/null | grep -E 'CL_DEVICE_TYPE +.*CL_DEVICE_TYPE_GPU' >/dev/null
}

# A registered driver may have no GPU behind it. Once clinfo is there, the next round can tell.
device_needs() {
    ! has_gpu_outside_loader || return 0
    opencl_loader
    if ! compgen -G "$vendors/*.icd" >/dev/null; then
        echo pocl-opencl-icd
    elif ! has clinfo; then
        [[ -e $vendors/pocl.icd ]] || echo clinfo
    elif ! opencl_lists_gpu; then
        echo pocl-opencl-icd
    fi
}

needs() {
    case $1 in
    demo) build_needs && device_needs ;;
    video) tool ffmpeg ffmpeg ;;
    test)
        build_needs
        opencl_loader
        printf '%s\n' libcmocka-dev pocl-opencl-icd mesa-opencl-icd
        printf '%s\n' libvulkan-dev mesa-vulkan-drivers vulkan-validationlayers
        tool glslangValidator glslang-tools
        tool oclgrind oclgrind
        tool clinfo clinfo
        tool ss iproute2
        tool python3 python3
        tool spirv-val spirv-tools
        tool cmark-gfm cmark-gfm
        tool jq jq
        printf '%s\n' libunwind8 libze-dev
        ;;
    guest) [[ $HOSTTYPE != x86_64 ]] || tool qemu-system-x86_64 qemu-system-x86 ;;
    frameworks)
        needs deb
        python_needs
        printf '%s\n' libopencv-{videoio,video,objdetect}-dev libclblast-dev
        printf '%s\n' libavcodec-dev libavformat-dev ocl-icd-opencl-dev
        tool c++ g++
        tool git git
        tool groff groff-base
        tool ninja ninja-build
        tool pkg-config pkg-config
        ;;
    deb)
        build_needs
        tool dpkg-shlibdeps dpkg-dev
        tool file file
        ;;
    format) tool clang-format clang-format ;;
    lint)
        build_needs
        echo libcmocka-dev
        needs format
        tool clang-tidy clang-tidy
        tool shellcheck shellcheck
        python_needs
        ;;
    aarch64)
        tool cmake cmake
        tool aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu
        tool qemu-aarch64 qemu-user
        printf '%s\n' libc6-dev-arm64-cross opencl-c-headers
        ;;
    ci)
        needs test
        needs guest
        needs frameworks
        needs lint
        needs video
        needs aarch64
        tool make make
        tool clang clang
        ;;
    *)
        echo "packages.sh: unknown goal '$1'; use demo, video, test, guest, frameworks, deb," \
            "format, lint, aarch64 or ci" >&2
        exit 2
        ;;
    esac
}

# Without these, some tests are skipped and the rest run. Not every release has them.
is_optional() {
    [[ $1 == oclgrind || $1 == mesa-opencl-icd || $1 == libze-dev ]]
}

# ---- Installing ----

is_installed() {
    # shellcheck disable=SC2016
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null
}

is_available() {
    LC_ALL=C apt-cache policy "$1" 2>/dev/null | grep 'Candidate: [^(]' >/dev/null
}

find_needed() {
    local goal
    for goal in "${goals[@]}"; do
        needs "$goal"
    done | sort -u
}

apt_get() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=120 "$@")
    if [[ $(id -u) == 0 ]]; then
        "${command[@]}"
    else
        sudo "${command[@]}"
    fi
}

# One broken third-party source fails the update, and still leaves the other lists fresh.
update_lists() {
    updated=true
    apt_get update || echo "Some package lists could not be updated; going on." >&2
}

install_packages() {
    local package available=()
    echo "Missing packages, to be installed now: $*"
    if [[ $(id -u) != 0 ]] && ! has sudo; then
        echo "There is no sudo here. As root, run: apt-get update && apt-get install $*" >&2
        exit 1
    fi
    for package; do
        is_available "$package" || $updated || update_lists
        if is_available "$package"; then
            available+=("$package")
        elif is_optional "$package"; then
            echo "This release has no $package; the tests that need it will be skipped."
        else
            echo "No source has $package. On Ubuntu, is the 'universe' component on?" >&2
            exit 1
        fi
    done
    ((${#available[@]})) || return 0

    # Old lists name files that the mirrors have dropped.
    until apt_get install --yes --no-install-recommends --no-remove "${available[@]}"; do
        if $updated; then
            echo "apt-get could not install: ${available[*]}" >&2
            exit 1
        fi
        update_lists
    done
}

goals=("$@")
needed=$(find_needed)

if ! has apt-get || ! has dpkg-query; then
    echo "This is not Debian or Ubuntu, so nothing is installed. If the next steps fail, install"
    echo "this system's packages for: ${needed//$'\n'/ }"
    exit 0
fi

updated=false
tried=' '
while true; do
    missing=()
    for package in $needed; do
        [[ $tried == *" $package "* ]] || is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || break
    install_packages "${missing[@]}"
    tried+="${missing[*]} "
    needed=$(find_needed)
done
