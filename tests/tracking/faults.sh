#!/usr/bin/env bash
# Kernels that are missing or wrong, and a video that breaks off.
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/../video/helpers.sh"

scene=(--size 64x128 --frames 1)

# OpenCV finds no kernel of the usual name, and would go on without a word.
OPENCV_OPENCL_BUILD_EXTRA_OPTIONS=-DlkSparse=renamed \
    refuses 1 "OpenCV ran optical flow on the CPU" "${scene[@]}"
OPENCV_OPENCL_BUILD_EXTRA_OPTIONS=-Dcompute_gradients_8UC1_kernel=renamed \
    refuses 1 "OpenCV ran HOG on the CPU" "${scene[@]}"

OPENCV_OPENCL_BUILD_EXTRA_OPTIONS=-Datan2=hypot \
    refuses 1 "frame 1, through zcbuf: window 0 scores" --check "${scene[@]}"
holds stdout "check FAILED: 0 of 1 frames agree"

# The frames before the break are kept, and an output is not emptied for nothing.
noisy_y4m "W64 H128 Cmono" 8192 2 | head -c -100 >short.y4m
refuses 1 "frame 2: it is cut short" short.y4m -o kept.y4m
(($(wc -c <kept.y4m) > 8192)) || die "the first frame was lost"
cp kept.y4m before.y4m
head -c 100 short.y4m >shorter.y4m
refuses 1 "frame 1: it is cut short" shorter.y4m -o kept.y4m
same kept.y4m before.y4m
