#!/usr/bin/env bash
# no_kernels.sh ZCBUF VIDEO: programs that have no Level Zero kernels say so.
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/../video/helpers.sh"

exits 0 "$program" devices
holds stdout "level_zero:0  Stand-in"
exits 1 "$2" --scene --frames 1
holds stderr "no Level Zero kernels"
exits 1 "$program" bench --quick --device level_zero:0
holds stderr "no benchmarks for level_zero"
