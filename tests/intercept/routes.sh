#!/usr/bin/env bash
# Reaches a driver in each way that a program can, and compares who saw which call, in order.
# usage: routes.sh FOLDER direct|loader [EMULATOR...]
set -euo pipefail

cd "$1"
part=$2
emulator=("${@:3}")
unset "${!OCL_ICD_@}" OPENCL_LAYERS
export ASAN_OPTIONS=verify_asan_link_order=0:detect_odr_violation=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}
first=./libfirst.so second=./libsecond.so foreign=./libforeign.so driver=./libdriver.so
failed=0

# What work.h gives when these listeners stand before the driver that is named last.
heard() {
    local last=${*: -1} name
    printf '%s:flush ' "$@"
    printf '%s:finish ' "$last" "$@"
    for name in "$@"; do
        [[ $name != first && $name != second ]] || printf '%s:extension ' "$name"
    done
}

# check EXPECTED PRELOADED COMMAND...
check() {
    local expected=$1 preloaded=$2 got
    shift 2
    if ((${#emulator[@]})); then
        got=$(QEMU_SET_ENV=LD_PRELOAD=$preloaded "${emulator[@]}" "$@") || got+="status:$?"
    else
        got=$(LD_PRELOAD=$preloaded "$@") || got+="status:$?"
    fi
    if [[ $got != "$expected" ]]; then
        printf 'FAILED: %s\n  preloaded %s\n  layers    %s\n  expected  %s\n  got       %s\n' \
            "$*" "$preloaded" "${OPENCL_LAYERS:-}" "$expected" "$got"
        failed=1
    fi
}

direct() {
    local ours=$1 all uncovered="" name
    shift
    all=$(heard "$@" driver)
    check "$all" "$ours" ./linked_driver
    check "$all" "$ours" ./opener dlsym $driver
    check "$all" "$ours" ./opener global $driver
    check "$all" "$ours" ./opener plug-in ./libplug_driver.so
    check "$all$all" "$ours" ./opener plug-in ./libplug_driver.so dlsym $driver
    check "$(printf '%s:extension ' "$@")" "$ours" ./opener extension $driver
    WRAPPED=$driver check "$all" "$ours" ./opener load ./libwrapper.so global $driver
    check "no-platform $all" "$ours" ./opener dlsym ./libempty.so dlsym $driver

    for name in "$@"; do
        uncovered="$name:uncovered:libother.so $uncovered"
    done
    check "$all$uncovered$(heard other)" "$ours" \
        ./opener plug-in ./libplug_driver.so plug-in ./libplug_other.so

    for name in clGetPlatformIDs clImportMemoryARM clMadeUp; do
        check "no no no no " "$ours" ./opener exists $name
    done
    check "yes yes yes yes " "$ours" ./opener exists getpid
    check "yes yes yes no no no no no " "$ours" ./opener load $driver exists clFlush exists clSVMAlloc
    check "same " "$ours" ./opener next zcbuf_intercept_1
}

through_loader() {
    local ours=$1 layers all
    shift
    for layers in "" "$ours" "$foreign:$ours" "$ours:$foreign"; do
        export OPENCL_LAYERS=$layers
        all=$(heard "$@" driver)
        [[ $layers != *foreign* ]] || all=$(heard "$@" foreign driver)
        check "$all" "$ours" ./linked_loader
        check "$all" "$ours" ./opener dlsym libOpenCL.so.1
        check "$all" "$ours" ./opener plug-in ./libplug_loader.so
    done
}

if [[ $part == direct ]]; then
    direct $first first
    direct $first:$second first second
    exit $failed
fi

vendors=$(mktemp -d)
trap 'rm -rf "$vendors"' EXIT
export OCL_ICD_VENDORS=$vendors/
echo "$PWD/libbehind.so" >"$vendors/test.icd"
if [[ $(OPENCL_LAYERS=$foreign ./linked_loader) != *foreign* ]]; then
    echo "skipped: this machine's OpenCL loader has no layers"
    exit 77
fi
through_loader $first first
through_loader $first:$second first second

# A library that a driver opens lies behind us, even if no call of ours led there.
unset OPENCL_LAYERS
INNER_DRIVER=./libother.so check "driver:delegated " $first ./opener delegate libOpenCL.so.1

# Only the layer can see these.
export OPENCL_LAYERS=$foreign:$second:$first
check "$(heard first second foreign driver)" "" ./linked_loader
check "$(heard first second foreign driver)" $first:$second ./opener dlvsym libOpenCL.so.1
unset OPENCL_LAYERS
check "$(heard driver)first:uncovered:libOpenCL.so.1 " $first ./opener dlvsym libOpenCL.so.1
exit $failed
