#!/usr/bin/env bash
# The program under test has kernels that get one bit of the last pixel wrong.
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/helpers.sh"

head -c $((3 * 7 * 5)) /dev/zero >in
refuses 1 "first in frame 1 at x 6, y 4: the GPU gave 1, the CPU 0" --check --size 7x5 --format gray in
holds stdout "FAILED: 0 of 3 frames"

# It is the check that objects, and only where the fault shows.
exits 0 "$program" --size 7x5 --format gray in
passes 2 --scene --size 8x4 --frames 2
