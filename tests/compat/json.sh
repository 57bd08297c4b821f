#!/usr/bin/env bash
# json.sh record|check RELEASE_FOLDER BUILD_FOLDER, on the runtime standin-opencl-discrete.
# The commands' JSON keeps each field that it had in that release, with its type.
set -euo pipefail
export LC_ALL=C

mode=$1 release=$2 build=$3
top=$(cd "$(dirname "$0")/../.." && pwd)
[[ -x $build/traced-opencl ]] ||
    exec "$top/tests/runtimes/missing.sh" compat.json "the program to trace was not built"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# A driver file that names a missing library, so that the doctor has a finding.
mkdir -p root/etc/OpenCL/vendors
echo /absent/libgpu.so >root/etc/OpenCL/vendors/gpu.icd

"$build/zcbuf" devices --json >devices.json
"$build/zcbuf" bench --json --quick --method mirror >bench.json
"$build/zcbuf" trace --json trace.json --timeline timeline.json --fail-on-copy=100G \
    --time-limit 300 -- "$build/traced-opencl" misaligned
"$build/zcbuf" tune --json >tune.json
"$build/zcbuf" doctor --json --time-limit 300 --root root >doctor.json

# fields FOLDER DOCUMENT...: a line for each field, such as "devices .devices[].id string".
fields() {
    local document
    for document in "${@:2}"; do
        jq --raw-output --arg document "$document" 'paths as $path
            | ($path | map(if type == "number" then "[]" else "." + . end) | add) as $name
            | "\($document) \($name) \(getpath($path) | type)"' "$1/$document.json"
    done | sort -u
}

if [[ $mode == record ]]; then
    # These are there or not according to the timings, or to the machine's heaps.
    fields . bench devices doctor tune |
        grep -Ev 'advice\.cpu_(always_faster|faster_below_bytes)|heaps\[\]\.reason' \
            >"$release/fields.txt"
    for saved in trace timeline; do
        sed "s|$build/||g; s|$top/||g" $saved.json >"$release/$saved.json"
    done
    rm -f "$release"/*.profile
    sed 's/^kernel .*/kernel any/' "$XDG_CACHE_HOME"/zcbuf/*.profile \
        >"$release/$(basename "$XDG_CACHE_HOME"/zcbuf/*.profile)"
    exit
fi

jq --exit-status --slurp 'all(.schema == 1)' {bench,devices,doctor,trace,tune}.json
fields . bench devices doctor timeline trace tune >today
fields "$release" timeline trace | cat "$release/fields.txt" - >promised
# Null fits any type.
awk 'NR == FNR { paths[$1, $2]; typed[$1, $2, $3]; next }
     ($1, $2, $3) in typed || ($1, $2, "null") in typed { next }
     $3 == "null" && ($1, $2) in paths { next }
     { print "gone, or of another type: " $0; broken = 1 }
     END { exit broken }' today promised
