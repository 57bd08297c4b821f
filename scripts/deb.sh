#!/usr/bin/env bash
# deb.sh FOLDER [CMAKE OPTION]...: builds the Debian package in FOLDER. Installs nothing.
set -euo pipefail
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
    echo "$1" >&2
    exit 1
}

(($#)) || fail "usage: deb.sh FOLDER [CMAKE OPTION]..."
build=$1
shift

for tool in cmake:cmake dpkg-shlibdeps:dpkg-dev file:file; do
    command -v "${tool%:*}" >/dev/null || fail "${tool%:*} is needed (package ${tool#*:})."
done

unset MAKEFLAGS MAKELEVEL MFLAGS
# The package's folders take their modes from it.
umask 022

# Under /usr, CMake picks Debian's multiarch folder for the libraries.
cmake -S "$source_dir" -B "$build" -DCMAKE_INSTALL_PREFIX=/usr \
    -DZCBUF_EXAMPLES=OFF -DZCBUF_TESTS=OFF -DZCBUF_FRAMEWORKS=OFF "$@"
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
[[ -e $build/zcbuf ]] || fail "The package would lack the command, which needs libjansson-dev."
cd "$build"
cpack
