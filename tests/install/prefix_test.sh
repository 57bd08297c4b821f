#!/usr/bin/env bash
# prefix_test.sh BUILD: `cmake --install` through DESTDIR, used after a move to an awkward folder.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
needs pkg-config pkg-config

exits 0 cmake -N -LA "$build_dir"
if grep -Eq '^CMAKE_INSTALL_(BIN|LIB|INCLUDE|MAN)DIR:PATH=(/|usr/)' <<<"$output"; then
    echo "skipped: this build installs into folders of its own choice"
    exit 77
fi
prefix="$scratch/my programs/zcbuf moved"
libdir=$prefix/$(sed -n 's/^CMAKE_INSTALL_LIBDIR:PATH=//p' <<<"$output")

echo "cmake --install"
# Naming the component gives the manifest another name than that which `sudo` may have left.
exits 0 env DESTDIR="$scratch/stage" cmake --install "$build_dir" --prefix "$scratch/first" \
    --component Unspecified
[[ ! -e first ]] || fail "DESTDIR was ignored"
mkdir "my programs"
mv "stage$scratch/first" "$prefix"
same "$(find stage ! -type d)" ""

exits 0 diff -r "$source_dir/include" "$prefix/include"
exits 0 ls "$prefix"/share/{man/man1/zcbuf.1,man/man3/zcbuf.3,doc/zcbuf/{copyright,install.md}}
exits 1 grep -rF -e "$source_dir/" -e "$build_dir/" -e "$scratch" "$libdir"/{cmake,pkgconfig}
exits 0 readelf --dynamic "$prefix/bin/zcbuf" "$libdir"/libzcbuf.so "$libdir"/zcbuf/*.so
never_says "$build_dir"

echo "The static library takes none of a program's names"
exits 0 nm --extern-only --defined-only "$libdir/libzcbuf.a"
says " T zcb_open"
same "$(awk 'NF == 3 && $3 !~ /^(zcb_|_)/' <<<"$output")" ""

echo "pkg-config"
pkg_config_works "$libdir"
exits 0 env PKG_CONFIG_LIBDIR="$libdir/pkgconfig" pkg-config --modversion zcbuf
same "zcbuf $output" "$("$prefix/bin/zcbuf" --version)"

echo "pkg-config --static"
build_by_pkg_config frame-static "$libdir" --static -Wl,--as-needed -l:libzcbuf.a
is_static frame-static
runs_a_frame ./frame-static

echo "find_package"
find_package_works "$prefix" "$libdir"

echo "The command, through a symbolic link"
mkdir links
ln -s "$prefix/bin/zcbuf" links/other-name
command_works links/other-name "$libdir"
exits 0 links/other-name doctor --untimed
says opencl.use_host_ptr

echo "A part that is missing is named"
rm "$libdir/zcbuf/libzcbuf-trace.so"
exits 1 links/other-name trace -- ./frame
says "cannot find libzcbuf-trace.so in $prefix/bin/"
never_says "squares"
