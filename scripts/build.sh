#!/usr/bin/env bash
# build.sh PRESET FOLDER: configures and builds. Installs nothing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

preset=$1 build=$2

fail() {
    echo "$1" >&2
    exit 1
}

cmake_has_presets() {
    local version
    version=$(cmake --version | sed -n 's/^cmake[0-9]* version //p')
    printf '%s\n' 3.21 "$version" | sort --check=quiet --version-sort
}

# note VARIABLE TEXT: says what is left out when CMake did not find something.
note() {
    if grep -Eq "^$1:[A-Z]+=(.*-NOTFOUND|FALSE|OFF)$" "$build/CMakeCache.txt"; then
        echo "Note: $2"
    fi
}

command -v cmake >/dev/null ||
    fail "CMake 3.16 or later is needed. On Debian and Ubuntu, 'make demo' installs it."

# CMake's own make picks its job count, and has no use for the demo's settings.
unset MAKEFLAGS MAKELEVEL MFLAGS VIDEO

# Configuring every time finds the packages that have come since the last time.
if cmake_has_presets; then
    cmake --preset "$preset" -B "$build"
elif [[ $preset == default ]]; then
    cmake -S . -B "$build"
else
    fail "The preset '$preset' needs CMake 3.21 or later."
fi
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"

note ZCBUF_CUDA_INCLUDE "without cuda.h from the CUDA toolkit, the CUDA parts are left out."
note ZCBUF_LEVEL_ZERO_INCLUDE "without ze_api.h (libze-dev), the Level Zero parts are left out."
note ZCBUF_NVCC "without nvcc, the examples and benchmarks have no CUDA kernels."
note ZCBUF_OPENCL_INCLUDE "without CL/cl.h (opencl-c-headers), the OpenCL parts are left out."
note ZCBUF_VULKAN_INCLUDE "without vulkan_core.h (libvulkan-dev), the Vulkan parts are left out."
note ZCBUF_GLSLANG "without glslangValidator (glslang-tools), the programs have no Vulkan kernels."
[[ -e $build/zcbuf ]] || echo "Note: the zcbuf command was left out. It needs Jansson (libjansson-dev)."
