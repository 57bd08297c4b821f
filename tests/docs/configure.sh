#!/usr/bin/env bash
# configure.sh FIXTURE CMAKE BUILD: configures a page's CMake, with that build installed.
# shellcheck source=tests/docs/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
cmake=$2 build=$3

mkdir "$scratch/project"
fill_fixture "$1" >"$scratch/project/CMakeLists.txt"
echo 'int main(void) { return 0; }' >"$scratch/project/main.c"
# Naming the component spares install_manifest.txt, which a real installation may have left.
DESTDIR='' "$cmake" --install "$build" --prefix "$scratch/prefix" --component Unspecified >/dev/null
"$cmake" -S "$scratch/project" -B "$scratch/build" -Werror=dev --no-warn-unused-cli \
    -DCMAKE_PREFIX_PATH="$scratch/prefix" -DFETCHCONTENT_SOURCE_DIR_ZCBUF="$PWD"
