#!/usr/bin/env bash
# The kernels are right on devices whose work-groups are small. PoCL can be made one.
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/helpers.sh"

noise $((3 * 67 * 21)) >in
# Below 8, PoCL itself aborts on a launch that leaves the group size to it, as the proof does.
for limit in 8 12 64; do
    export POCL_MAX_WORK_GROUP_SIZE=$limit
    passes 1 --size 67x21 --format rgb24 in
    passes 3 --size 67x21 --format gray in
done
