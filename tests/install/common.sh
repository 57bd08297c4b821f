# Sourced by the tests of each way to install. They run in a scratch folder outside the checkout.
# shellcheck shell=bash
set -euo pipefail
# shellcheck source=tests/scripts/cases.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/cases.sh"

# shellcheck disable=SC2034
build_dir=$(realpath -- "$1")
scratch=$(realpath -- "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Nothing but what a test installs may be found, and its builds are not part of the caller's.
unset LD_LIBRARY_PATH LIBRARY_PATH CPATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH PYTHONPATH DESTDIR
unset MAKEFLAGS MAKELEVEL MFLAGS CMAKE_BUILD_TYPE CMAKE_EXPORT_COMPILE_COMMANDS
unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE

# The OpenCL back end is all that a frame on PoCL needs, and the others take as long again.
# shellcheck disable=SC2034
only_opencl=(-DZCBUF_{CUDA,LEVEL_ZERO,VULKAN}_INCLUDE=OFF)

missing() {
    [[ ${ZCBUF_REQUIRE_RUNTIMES:-} != 1 ]] || fail "required (ZCBUF_REQUIRE_RUNTIMES=1), but $1"
    echo "skipped: $1"
    exit 77
}

needs() {
    command -v "$1" >/dev/null || missing "there is no $1 (package $2)"
}

# make_repository FOLDER: commits the sources as they are now, and prints the commit.
make_repository() (
    mkdir "$1"
    # shellcheck source=scripts/sources.sh
    (cd "$source_dir" && source scripts/sources.sh && list_files -true | tar -c --null -T -) |
        tar -x -C "$1"
    cd "$1"
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    git init --quiet
    git add --all
    git -c user.name=test -c user.email=test@localhost commit --quiet --message Sources
    git rev-parse HEAD
)

# The program is examples/opencl.c, which checks every value that comes back.
runs_a_frame() {
    exits 0 "$@"
    says "65536 squares are right"
    says ", shared"
}

# loads PROGRAM LIBRARY
loads() {
    exits 0 ldd "$1"
    local found
    found=$(sed -n 's/.*libzcbuf\.so\.0 => \(.*\) (0x.*/\1/p' <<<"$output")
    [[ $found -ef $2 ]] || fail "$1 does not load $2"
}

is_static() {
    exits 0 ldd "$1"
    never_says libzcbuf
}

# build_by_pkg_config PROGRAM LIBDIR QUERY [LINKER OPTION]...
build_by_pkg_config() {
    local flags
    exits 0 env PKG_CONFIG_LIBDIR="$2/pkgconfig" pkg-config --cflags --libs ${3:+"$3"} zcbuf
    # shellcheck disable=SC2162 # pkg-config puts a backslash before each space in a path
    read -a flags <<<"$output"
    cp "$source_dir/examples/opencl.c" frame.c
    exits 0 cc frame.c -o "$1" "${@:4}" "${flags[@]}" -l:libOpenCL.so.1
}

# pkg_config_works LIBDIR: leaves the program ./frame.
pkg_config_works() {
    build_by_pkg_config frame "$1" "" "-Wl,-rpath,$1"
    loads frame "$1/libzcbuf.so.0"
    runs_a_frame ./frame
}

# find_package_works PREFIX LIBDIR
find_package_works() {
    rm -rf user
    cp -r "$source_dir/tests/install/find_package" user
    cp "$source_dir/examples/opencl.c" user/frame.c
    exits 0 cmake -S user -B user/build -DCMAKE_PREFIX_PATH="$1"
    exits 0 cmake --build user/build
    loads user/build/frame "$2/libzcbuf.so.0"
    runs_a_frame user/build/frame
    is_static user/build/frame-static
    runs_a_frame user/build/frame-static
}

# command_finds_its_parts COMMAND LIBDIR
command_finds_its_parts() {
    loads "$(realpath -- "$1")" "$2/libzcbuf.so.0"
    exits 0 "$1" trace -- cat /proc/self/maps
    says "$2/zcbuf/libzcbuf-trace.so"
    exits 0 "$1" run -- cat /proc/self/maps
    says "$2/zcbuf/libzcbuf-arm-import.so"
}

# command_works COMMAND LIBDIR: needs the program ./frame.
command_works() {
    command_finds_its_parts "$1" "$2"
    runs_a_frame "$1" trace --fail-on-copy -- ./frame
    exits 1 "$1" trace --fail-on-copy --json trace.json -- env ZCBUF_POLICY=must-copy ./frame
    says "65536 squares are right"
    exits 0 grep '"to_host_bytes"' trace.json
    says $((65536 * 4))

    exits 0 cc "$source_dir/tests/arm_import/frames.c" -o for-mali \
        -l:libOpenCL.so.1 -L"$2/zcbuf" -lzcbuf-arm-import
    exits 0 "$1" run -- ./for-mali
    says "30 frames, 0 wrong pixels"
}
