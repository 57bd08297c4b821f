#!/usr/bin/env bash
# record-abi.sh FOLDER: records what this version promises, in tests/compat/MAJOR.MINOR. FOLDER is a
# finished build with the tests and the Python package. Needs clang, jq and Vulkan's header.
#
# Run it for a release, before it is made. After that, the record is never written again.
set -euo pipefail
export LC_ALL=C

build=$(realpath "${1:?usage: record-abi.sh BUILD_FOLDER}")
cd "$(dirname "${BASH_SOURCE[0]}")/.."
version=$(sed -n 's/^project(zcbuf VERSION \([0-9]*\.[0-9]*\).*/\1/p' CMakeLists.txt)
release=$PWD/tests/compat/$version
compiler=(clang -std=c11 -DZCB_HAVE_VULKAN -Iinclude -include tests/compat/headers.h -x c)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Each of these prints C statements, which print rows for tests/compat/check_abi.c.
list_declarations() {
    "${compiler[@]}" -fsyntax-only -Xclang -ast-dump=json /dev/null | jq --raw-output '
        def members($kind): .inner[]? | select(.kind == $kind);
        def ours: select(.name // "" | test("^zcb_"; "i"));
        def sized($row; $type): "printf(\"\($row)(\($type), %zu)\\n\", sizeof(\($type)));";

        (members("FunctionDecl") | ours | "puts(\"FUNCTION(\(.name), \(.type.qualType))\");"),
        (members("TypedefDecl") | ours | "puts(\"TYPE(\(.name), \(.type.qualType))\");",
            (select(.type.qualType | startswith("enum")) | sized("FIXED_SIZE"; .name))),
        (members("EnumDecl") | members("EnumConstantDecl") | ours | "NUMBER(\(.name));"),
        (members("RecordDecl") | ours | select(.completeDefinition) | .name as $type
            | sized(if first(members("FieldDecl")).name == "struct_size" then "GROWS"
                    elif $type == "zcb_frame" then "LIBRARY_MADE"
                    else "FIXED_SIZE" end; $type),
              (members("FieldDecl") | select(.name != "reserved")
                | "printf(\"FIELD(\($type), \(.name), %zu, \(.type.qualType))\\n\","
                  + " offsetof(\($type), \(.name)));"))'
}

list_macros() {
    "${compiler[@]}" -E -dM /dev/null | sort | awk '
        $2 !~ /^ZCB_/ || $2 ~ /^ZCB_(API|HAVE_.*)$/ { next }
        sub(/\(.*/, "", $2) {
            print "puts(\"#ifndef " $2 "\\n#error " $2 " is gone\\n#endif\");"
            next
        }
        $3 ~ /^"/ { print "printf(\"TEXT(" $2 ", \\\"%s\\\")\\n\", " $2 ");"; next }
        { print "NUMBER(" $2 ");" }'
}

cat >"$scratch/rows.c" <<END
#include <stdio.h>
#define NUMBER(name) printf("VALUE(" #name ", %lluU)\n", (unsigned long long)(name))
int main(void) {
END
{ list_declarations && list_macros && echo '}'; } >>"$scratch/rows.c"
"${compiler[@]}" "$scratch/rows.c" -o "$scratch/rows"
"$scratch/rows" >"$scratch/all"

mkdir -p "$release"
{
    echo "/* The ABI of zcbuf $version on 64-bit Linux, from scripts/record-abi.sh. NEVER EDIT. */"
    grep -vi '^[A-Z_]*(zcb_vulkan_' "$scratch/all"
    echo '#ifdef ZCB_HAVE_VULKAN'
    grep -i '^[A-Z_]*(zcb_vulkan_' "$scratch/all"
    echo '#endif'
} >"$release/abi.inc"

tests/compat/symbols.sh record "$release" readelf "$build/libzcbuf.so"
tests/runtimes/with-runtime.sh --build "$build" standin-opencl-discrete \
    tests/compat/json.sh record "$release" "$build"
tests/python/run.sh "$build" python3 pocl numpy python3 tests/python/public_names.py \
    >"$scratch/python.txt"
cp "$scratch/python.txt" "$release"

if grep -rF -e "$PWD" -e "$build" -e "${HOME:-$PWD}/" -e "${TMPDIR:-/tmp}/" "$release"; then
    echo "The record holds paths of this machine." >&2
    exit 1
fi
echo "Recorded in tests/compat/$version."
