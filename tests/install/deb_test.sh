#!/usr/bin/env bash
# deb_test.sh BUILD: builds the Debian package, and uses it unpacked. The system is left as it is.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
needs dpkg-shlibdeps dpkg-dev
needs file file
needs pkg-config pkg-config

echo "The package"
umask 077
exits 0 "$source_dir/scripts/deb.sh" build -DCMAKE_BUILD_TYPE=None "${only_opencl[@]}"
version=$(build/zcbuf --version | cut -d ' ' -f 2)
package=build/zcbuf_${version}_$(dpkg --print-architecture).deb

# Everything is under /usr, is root's, and can be read by all and written by root alone.
exits 0 dpkg-deb --contents "$package"
same "$(grep -Ev '^(lrwxrwxrwx|[d-]rw.r-.r-.) root/root .* \./(usr/.*)?$' <<<"$output")" ""

exits 0 dpkg-deb --info "$package" shlibs triggers
says "libzcbuf 0 zcbuf (>= $version)"
says "activate-noawait ldconfig"

exits 0 dpkg-deb --extract "$package" root
libdir=$scratch/root/usr/lib/$(dpkg-architecture --query DEB_HOST_MULTIARCH)

echo "It depends on the packages of the libraries that it links, and on no others"
owners=$(readelf --dynamic root/usr/bin/zcbuf "$libdir"/libzcbuf.so "$libdir"/zcbuf/*.so |
    sed -n 's|.*(NEEDED).*\[\(.*\)\]|*/\1|p' | grep -v libzcbuf | sort -u |
    xargs dpkg-query --search | sed -n "s/:$(dpkg --print-architecture): .*//p" | sort -u)
exits 0 dpkg-deb --field "$package" Depends
says libjansson
same "$(tr ',' '\n' <<<"$output" | awk '{print $1}' | sort -u)" "$owners"
exits 0 dpkg-checkbuilddeps -I -d "$output" /dev/null

echo "Its contents, in the multiarch folder"
pkg_config_works "$libdir"
find_package_works "$scratch/root/usr" "$libdir"
command_works root/usr/bin/zcbuf "$libdir"

# Here, because a build for another layout compiles one file again, where a new one takes them all.
echo "The same build, for lib64 and a deeper folder of programs"
exits 0 cmake build -DCMAKE_INSTALL_PREFIX="$scratch/opt/a b" \
    -DCMAKE_INSTALL_LIBDIR=lib64 -DCMAKE_INSTALL_BINDIR=tools/bin
exits 0 cmake --build build --target install
rm -r build root
pkg_config_works "$scratch/opt/a b/lib64"
command_finds_its_parts "opt/a b/tools/bin/zcbuf" "$scratch/opt/a b/lib64"
