#!/usr/bin/env bash
# What is refused before a device is needed.
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/../video/helpers.sh"

exits 0 "$program" --help
holds stdout "usage: zcbuf-tracking"

refuses 2 "unknown option '--fast'" --fast
refuses 2 "'--frames' needs a value" --frames
refuses 2 "--frames '0' is not a positive number" --frames 0
refuses 2 "--size '640' is not WxH" --size 640
refuses 2 "--format 'bgr24' is neither gray nor YUV" --format bgr24
refuses 2 "raw input needs both --size and --format" video.raw --size 64x128
refuses 2 "'b' is a second input" a -- b

refuses 1 "needs at least 64x128" --size 64x127
refuses 1 "'absent.y4m': cannot open it" absent.y4m
noisy_y4m "W64 H128 Cmono" 8192 1 >video.y4m
refuses 1 "is the same file as the input" video.y4m -o video.y4m
