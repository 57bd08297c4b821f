#!/usr/bin/env bash
# Runs a command so that it sees one runtime's device and no other. docs/testing.md lists them.
# Exits as the command does, or with 77 if this machine lacks the runtime.
set -euo pipefail

runtimes_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
source_dir=${runtimes_dir%/tests/runtimes}
# shellcheck source=scripts/drivers.sh
source "$source_dir/scripts/drivers.sh"
# shellcheck source=tests/runtimes/folders.sh
source "$runtimes_dir/folders.sh"

usage() {
    cat >&2 <<END
$1
usage: with-runtime.sh [--build FOLDER] RUNTIME COMMAND...
runtimes: pocl pocl-basic pocl-remote pocl-usm rusticl clover oclgrind intel-cpu
          nvidia-opencl nvidia-cuda lavapipe lavapipe-25 nvidia-vulkan standin-cuda-MODEL
          standin-opencl-MODEL standin-vulkan-MODEL standin-level-zero-MODEL
END
    exit 2
}

# What needs a GPU or the CUDA toolkit cannot be required: neither is ever installed.
missing() {
    if [[ ${ZCBUF_REQUIRE_RUNTIMES:-} == 1 && $runtime != nvidia-* && $runtime != *-cuda-* ]]; then
        echo "$runtime is required (ZCBUF_REQUIRE_RUNTIMES=1), but $1" >&2
        exit 1
    fi
    echo "skipped $runtime: $1" >&2
    exit 77
}

# The folder that was named, else the program's own if it is a build, else the default one.
find_build_dir() {
    local folder=${ZCBUF_BUILD_DIR:-}
    if [[ -z $folder && $1 == */* && -e ${1%/*}/libzcbuf.so ]]; then
        folder=${1%/*}
    fi
    realpath -m -- "${folder:-$source_dir/build}"
}

forget_user_settings() {
    local name
    for name in "${!ZCBUF_@}"; do
        case $name in
        ZCBUF_BUILD_DIR | ZCBUF_REQUIRE_RUNTIMES | ZCBUF_TEST_*) ;;
        *) unset "$name" ;;
        esac
    done
    unset "${!OCL_ICD_@}" "${!OCLGRIND_@}" OPENCL_LAYERS POCL_DEVICES RUSTICL_ENABLE LP_CL
    unset "${!ZE_ENABLE_@}" "${!VK_LAYER_@}" "${!VK_LOADER_@}" "${!VK_KHRONOS_@}"
    unset VK_INSTANCE_LAYERS VK_ADD_LAYER_PATH VK_ADD_DRIVER_FILES
    unset "${!CL_CONFIG_@}" "${!SYCL_@}" "${!UR_@}" ONEAPI_DEVICE_SELECTOR
}

# Nothing that zcbuf stores outlives a test, but compiled kernels do: each takes seconds to build.
separate_caches() {
    local kernels=$tests_cache/kernels
    { mkdir -p "$kernels" 2>/dev/null && [[ -w $kernels ]]; } || kernels=$scratch/kernels
    mkdir -p "$scratch/cache" "$kernels"/{pocl,mesa,nvidia}
    export XDG_CACHE_HOME=$scratch/cache POCL_CACHE_DIR=$kernels/pocl
    export MESA_SHADER_CACHE_DIR=$kernels/mesa CUDA_CACHE_PATH=$kernels/nvidia
    export __GL_SHADER_DISK_CACHE_PATH=$kernels/nvidia
}

# The CUDA toolkit's OpenCL loader takes only a folder in OCL_ICD_VENDORS, with its last slash.
hide_all_drivers_but() {
    mkdir "$scratch/vendors"
    export OCL_ICD_VENDORS=$scratch/vendors/ ZCBUF_DEVICE=$1
    [[ $1 == opencl ]] || export ZCBUF_OPENCL_LIBRARY=$scratch/hidden/libOpenCL.so.1
    [[ $1 == cuda ]] || export ZCBUF_CUDA_LIBRARY=$scratch/hidden/libcuda.so.1
    [[ $1 == vulkan ]] || export ZCBUF_VULKAN_LIBRARY=$scratch/hidden/libvulkan.so.1
    [[ $1 == level_zero ]] || export ZCBUF_LEVEL_ZERO_LIBRARY=$scratch/hidden/libze_loader.so.1
    export VK_DRIVER_FILES=$scratch/hidden/icd.json VK_ICD_FILENAMES=$scratch/hidden/icd.json
}

use_opencl_driver() {
    library_loads libOpenCL.so.1 || missing "there is no OpenCL loader (ocl-icd-libopencl1)"
    printf '%s\n' "$1" >"$scratch/vendors/$runtime.icd"
}

excuse_leaks_of() {
    local options="print_suppressions=0:suppressions='$runtimes_dir/$1.supp'"
    export LSAN_OPTIONS=$options${LSAN_OPTIONS:+:$LSAN_OPTIONS}
}

use_registered_driver() {
    local file=/etc/OpenCL/vendors/$1.icd
    [[ -r $file ]] || missing "there is no $file (package $2)"
    use_opencl_driver "$(<"$file")"
}

use_pocl() {
    use_registered_driver pocl pocl-opencl-icd
    excuse_leaks_of pocl
}

# Some Mesa releases register a driver that was built without the CPU device.
use_mesa_driver() {
    use_registered_driver "$1" mesa-opencl-icd
    excuse_leaks_of mesa
    ! command -v clinfo >/dev/null || [[ $(clinfo --list) == *llvmpipe* ]] ||
        missing "this Mesa has no llvmpipe device for it"
}

require_nvidia() {
    library_loads "$1" || missing "there is no NVIDIA driver ($1)"
    nvidia_gpu_answers || missing "nvidia-smi finds no GPU"
}

# As a driver behind the loader: the oclgrind command preloads it, which ASan does not allow.
use_oclgrind() {
    local command driver
    command=$(command -v oclgrind) || missing "there is no oclgrind command (package oclgrind)"
    for driver in "$(dirname "$(realpath "$command")")"/../lib*/{oclgrind/,}liboclgrind-rt-icd.so; do
        if [[ -e $driver ]]; then
            use_opencl_driver "$driver"
            wrapper=("$BASH" "$runtimes_dir/watch-oclgrind.sh" "$scratch")
            return
        fi
    done
    missing "this Oclgrind has no liboclgrind-rt-icd.so"
}

# The server listens on every address, so it gets a network that has only loopback.
use_pocl_remote() {
    local flags
    [[ -e $pocl_remote_stamp ]] ||
        missing "PoCL 6.0 is not installed (make test does that if micromamba or conda is on PATH)"
    use_opencl_driver "$(<"$pocl_remote_prefix/etc/OpenCL/vendors/pocl.icd")"
    PATH=$PATH:/usr/sbin:/sbin
    command -v ip >/dev/null || missing "there is no ip command (package iproute2)"
    for flags in -n -rn; do
        if unshare "$flags" ip link set lo up 2>/dev/null; then
            wrapper=(unshare "$flags" "$BASH" "$runtimes_dir/serve-pocl.sh" "$scratch"
                "$pocl_remote_prefix")
            return
        fi
    done
    missing "this user may not make a network namespace"
}

use_pocl_usm() {
    [[ -e $pocl_usm_stamp ]] ||
        missing "PoCL 7.1 is not installed (make test does that if micromamba or conda is on PATH)"
    use_opencl_driver "$(<"$pocl_usm_prefix/etc/OpenCL/vendors/pocl.icd")"
    excuse_leaks_of pocl
}

# Its TBB needs a newer libstdc++ than Debian 12's, which a C++ program would have loaded first.
use_intel_cpu() {
    [[ -e $intel_cpu_stamp ]] ||
        missing "Intel's CPU runtime is not installed (tests/runtimes/install-intel-cpu.sh)"
    use_opencl_driver "$intel_cpu_prefix/lib/intel-ocl-cpu/libintelocl.so"
    export LD_LIBRARY_PATH=$intel_cpu_prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# Prints the first manifest that matches, from the folders that the Vulkan loader reads and the one
# in which containers are given NVIDIA's driver.
find_vulkan_manifest() {
    local folder file
    for folder in /etc /usr/local/share /usr/share /usr/local/nvidia/share; do
        for file in "$folder"/vulkan/$1; do
            [[ -r $file ]] && echo "$file" && return
        done
    done
    return 1
}

has_validation_layer() {
    find_vulkan_manifest explicit_layer.d/VkLayer_khronos_validation.json >/dev/null
}

# Loaders before 1.3.234 know only VK_ICD_FILENAMES and each implicit layer's own switch.
use_vulkan_driver() {
    library_loads libvulkan.so.1 || missing "there is no Vulkan loader (package libvulkan1)"
    export VK_DRIVER_FILES=$1 VK_ICD_FILENAMES=$1
    export VK_LOADER_LAYERS_DISABLE='~implicit~' NODEVICE_SELECT=1 DISABLE_LAYER_NV_OPTIMUS_1=1
    ! has_validation_layer || wrapper=("$BASH" "$runtimes_dir/watch-vulkan.sh" "$scratch")
}

use_lavapipe() {
    local driver
    driver=$(find_vulkan_manifest "icd.d/lvp_icd.$HOSTTYPE.json" ||
        find_vulkan_manifest icd.d/lvp_icd.json) ||
        missing "there is no lavapipe (package mesa-vulkan-drivers)"
    has_validation_layer || missing "there is no validation layer (package vulkan-validationlayers)"
    use_vulkan_driver "$driver"
    excuse_leaks_of lavapipe
}

use_lavapipe_25() {
    [[ -d $lavapipe_25_folder ]] || missing "it is not unpacked (make test-all does that on Debian 12)"
    # It needs the same libraries and layer as the system's.
    use_lavapipe
    use_vulkan_driver "$lavapipe_25_folder/icd.json"
}

use_nvidia_vulkan() {
    local driver
    driver=$(find_vulkan_manifest 'icd.d/nvidia_icd*.json') ||
        missing "there is no NVIDIA driver (nvidia_icd.json)"
    nvidia_gpu_answers || missing "nvidia-smi finds no GPU"
    has_validation_layer || echo "$runtime: there is no validation layer; going on without it" >&2
    use_vulkan_driver "$driver"
}

use_standin() {
    local script=$source_dir/tests/standin/$ZCBUF_DEVICE/select.sh
    [[ -r $script ]] || missing "there is no $script"
    # shellcheck source=/dev/null
    source "$script" "${runtime#standin-"${ZCBUF_DEVICE/_/-}"-}"
}

if [[ ${1:-} == --build && $# -ge 2 ]]; then
    ZCBUF_BUILD_DIR=$2
    shift 2
fi
(($# >= 2)) || usage "a runtime and a command are needed"
runtime=$1
shift
ZCBUF_BUILD_DIR=$(find_build_dir "$1")
export ZCBUF_BUILD_DIR ZCBUF_TEST_RUNTIME=$runtime

scratch=$(mktemp -d -t zcbuf-runtime.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
forget_user_settings
separate_caches
case $runtime in
nvidia-cuda | standin-cuda-*) hide_all_drivers_but cuda ;;
lavapipe | lavapipe-25 | nvidia-vulkan | standin-vulkan-*) hide_all_drivers_but vulkan ;;
standin-level-zero-*) hide_all_drivers_but level_zero ;;
*) hide_all_drivers_but opencl ;;
esac

wrapper=()
case $runtime in
pocl) use_pocl ;;
pocl-basic)
    export POCL_DEVICES=basic
    use_pocl
    ;;
pocl-remote) use_pocl_remote ;;
pocl-usm) use_pocl_usm ;;
rusticl)
    export RUSTICL_ENABLE=llvmpipe
    use_mesa_driver rusticl
    ;;
clover)
    export LP_CL=1
    use_mesa_driver mesa
    ;;
oclgrind) use_oclgrind ;;
intel-cpu) use_intel_cpu ;;
nvidia-opencl)
    require_nvidia libnvidia-opencl.so.1
    use_opencl_driver libnvidia-opencl.so.1
    ;;
nvidia-cuda) require_nvidia libcuda.so.1 ;;
lavapipe) use_lavapipe ;;
lavapipe-25) use_lavapipe_25 ;;
nvidia-vulkan) use_nvidia_vulkan ;;
standin-cuda-?* | standin-opencl-?* | standin-vulkan-?* | standin-level-zero-?*) use_standin ;;
*) usage "unknown runtime: $runtime" ;;
esac

"${wrapper[@]}" "$@"
