#!/usr/bin/env bash
# subproject_test.sh BUILD: zcbuf inside another CMake project, by FetchContent from a git URL.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
needs git git

commit=$(make_repository repository)
cp -r "$source_dir/tests/install/subproject" parent
cp "$source_dir/examples/opencl.c" parent/frame.c
mkdir -p parent/include/core
echo "#error this is the parent's header" >parent/include/core/device.h

echo "FetchContent"
exits 0 cmake -S parent -B "the build" "${only_opencl[@]}" \
    -DURL="file://$scratch/repository" -DCOMMIT="$commit"
exits 0 cmake --build "the build" --parallel "$(nproc)"
loads "the build/frame" "the build/_deps/zcbuf-build/src/libzcbuf.so.0"
runs_a_frame "the build/frame"
is_static "the build/frame-static"
runs_a_frame "the build/frame-static"

echo "The parent's tests, files and installation are its own"
exits 0 env -C "the build" ctest --show-only
says "Total Tests: 1"
same "$(find "the build" -name compile_commands.json -o -name 'CPack*')" ""
exits 0 cmake --install "the build" --prefix alone
same "$(find alone ! -type d)" alone/bin/frame

echo "ZCBUF_INSTALL adds the library to that"
exits 0 cmake "the build" -DZCBUF_INSTALL=ON
exits 0 cmake --install "the build" --prefix both
exits 0 find both ! -type d
says /libzcbuf.so.0
says both/share/doc/zcbuf/copyright
never_says bin/zcbuf
