#!/usr/bin/env bash
# packages_test.sh LIBRARY: scripts/packages.sh on a made-up machine, whose PATH cannot reach the
# real apt. LIBRARY is any shared library, to stand for a driver.
# shellcheck source=tests/scripts/cases.sh
source "$(dirname "${BASH_SOURCE[0]}")/cases.sh"
# shellcheck source=scripts/drivers.sh
source "$source_dir/scripts/drivers.sh"

any_library=$(realpath "$1")
if library_loads libmali.so || library_loads libmali.so.1; then
    echo "skipped packages: a real libmali cannot be hidden from the made-up machine"
    exit 77
fi

# Files in the current folder hold the machine's state. Installing a package copies files/PACKAGE.
fresh_machine() {
    local command
    mkdir -p bin lib vendors files
    for command in dirname env grep sort cp rm; do
        ln -s "$(command -v "$command")" bin/
    done
    ln -s "$any_library" lib/libOpenCL.so.1
    touch installed unavailable calls
    mock bin/id <<<'echo 0'
    mock bin/nvidia-smi <<<'exit 9'
    mock bin/dpkg-query <<'END'
grep -qxF "${*: -1}" installed && echo installed
END
    mock bin/apt-cache <<'END'
[[ ! -e no-lists ]] || exit 0
if grep -qxF "$2" unavailable; then echo '  Candidate: (none)'; else echo '  Candidate: 1.0'; fi
END
    mock bin/apt-get <<'END'
words=()
for word; do [[ $word == -* || $word == *::* ]] || words+=("$word"); done
echo "${via:-}${words[*]}" >>calls
echo "apt-get ran"
if [[ ${words[0]} == update ]]; then rm -f no-lists old-lists; exit 0; fi
[[ ! -e old-lists && ! -e broken ]] || exit 100
for package in "${words[@]:1}"; do
    echo "$package" >>installed
    [[ ! -d files/$package ]] || cp -r "files/$package/." .
done
END
}

machine_that_builds() {
    fresh_machine
    printf '%s\n' libc6-dev opencl-c-headers libjansson-dev libdw-dev >installed
    mock bin/cc </dev/null
    mock bin/cmake </dev/null
}

packages() {
    PATH=$PWD/bin LD_LIBRARY_PATH=$PWD/lib OPENCL_VENDOR_PATH=$PWD/vendors \
        "$BASH" "$source_dir/scripts/packages.sh" "$@"
}

apt_calls_were() {
    same "$(<calls)" "$(printf '%s\n' "$@")"
}

case_names_the_missing_first_and_installs_them_once() {
    local wanted='cmake gcc libc6-dev libdw-dev libjansson-dev opencl-c-headers pocl-opencl-icd'
    fresh_machine
    exits 0 packages demo
    same "${output%%$'\n'*}" "Missing packages, to be installed now: $wanted"
    exits 0 packages demo
    same "$output" ""
    apt_calls_were "install $wanted"
}

case_ffmpeg_comes_with_a_video() {
    machine_that_builds
    exits 0 packages demo video
    apt_calls_were "install ffmpeg pocl-opencl-icd"
}

case_updates_when_there_are_no_lists() {
    fresh_machine
    touch no-lists
    exits 0 packages video format
    apt_calls_were update "install clang-format ffmpeg"
}

case_updates_when_the_lists_are_old() {
    fresh_machine
    touch old-lists
    exits 0 packages video
    apt_calls_were "install ffmpeg" update "install ffmpeg"
}

case_a_failed_install_fails() {
    fresh_machine
    touch broken
    exits 1 packages video
    says "could not install: ffmpeg"
}

case_a_package_that_no_source_has_fails() {
    fresh_machine
    echo ffmpeg >unavailable
    exits 1 packages video
    says "No source has ffmpeg"
    apt_calls_were update
}

case_a_runtime_that_no_source_has_is_left_out() {
    machine_that_builds
    echo oclgrind >unavailable
    exits 0 packages test
    says "This release has no oclgrind"
    apt_calls_were update "install clinfo cmark-gfm glslang-tools iproute2 jq libcmocka-dev \
libunwind8 libvulkan-dev libze-dev \
mesa-opencl-icd mesa-vulkan-drivers pocl-opencl-icd python3 spirv-tools vulkan-validationlayers"
}

case_a_user_goes_through_sudo_or_is_told_the_command() {
    fresh_machine
    mock bin/id <<<'echo 1000'
    exits 1 packages video
    says "apt-get install ffmpeg"
    mock bin/sudo <<'END'
via='sudo ' exec "$@"
END
    exits 0 packages video
    apt_calls_were "sudo install ffmpeg"
}

case_other_systems_are_told_what_is_needed() {
    fresh_machine
    rm bin/apt-get bin/dpkg-query
    exits 0 packages video
    says "not Debian or Ubuntu"
    says "packages for: ffmpeg"
}

# registered_driver_with TYPE: a vendor's driver, and a clinfo package that sees this device on it.
registered_driver_with() {
    machine_that_builds
    touch vendors/vendor.icd
    mock files/clinfo/bin/clinfo <<<"echo '[X/0]  CL_DEVICE_TYPE  CL_DEVICE_TYPE_$1'"
}

case_an_opencl_gpu_needs_no_pocl() {
    registered_driver_with GPU
    exits 0 packages demo
    apt_calls_were "install clinfo"
}

case_a_driver_with_no_gpu_needs_pocl() {
    registered_driver_with CUSTOM
    exits 0 packages demo
    apt_calls_were "install clinfo" "install pocl-opencl-icd"
}

case_cuda_needs_pocl_only_without_its_gpu() {
    machine_that_builds
    ln -s "$any_library" lib/libcuda.so.1
    mock bin/nvcc </dev/null
    mock bin/nvidia-smi <<<'exit 0'
    exits 0 packages demo
    apt_calls_were
    mock bin/nvidia-smi <<<'exit 9'
    exits 0 packages demo
    apt_calls_were "install pocl-opencl-icd"
}

case_an_unknown_goal_installs_nothing() {
    fresh_machine
    exits 2 packages video vidoe
    says "unknown goal 'vidoe'"
    apt_calls_were
}

run_cases
