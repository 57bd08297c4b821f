#!/usr/bin/env bash
# Fuzzes one parser with libFuzzer. Needs clang and its runtime (libclang-rt-dev).
# What it learns stays in build-fuzz/corpus/ for the next run, and an input that fails in build-fuzz/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

target=${1:-}
seconds=${2:-180}
if [[ ! $target =~ ^(profile|settings|trace|video)$ || ! $seconds =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: fuzz.sh profile|settings|trace|video [SECONDS [LIBFUZZER'S OPTION]...]" >&2
    exit 2
fi

build='build-fuzz'
corpus=$build/corpus/$target
flags="-O1 -fno-omit-frame-pointer -fsanitize=fuzzer-no-link,address,undefined"
cmake -S . -B "$build" --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_COMPILER=clang \
    -DCMAKE_C_FLAGS="$flags -fno-sanitize-recover=all" -DCMAKE_CXX_COMPILER=OFF \
    -DZCBUF_FRAMEWORKS=OFF -DZCBUF_LIBFUZZER=ON
cmake --build "$build" --target "fuzz-$target" "guided-$target"

mkdir -p "$corpus"
"$build/tests/fuzz/fuzz-$target" --write-seeds "$corpus"
exec "$build/tests/fuzz/guided-$target" -max_total_time="$seconds" -max_len=8192 -timeout=10 \
    -print_final_stats=1 -artifact_prefix="$build/$target-" "${@:3}" "$corpus"
