#!/usr/bin/env bash
# The variables mean to `zcbuf run` what they mean to the library. Runs inside with-runtime.sh.
# shellcheck source=tests/video/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/../video/helpers.sh" "$ZCBUF_BUILD_DIR/zcbuf"
frames=$ZCBUF_BUILD_DIR/arm-import-frames

ZCBUF_POLICY=$' Must_Copy\r' refuses 3 "ZCBUF_POLICY is must-copy" run -- "$frames"
ZCBUF_POLICY=must-cpy refuses 0 'ZCBUF_POLICY is "must-cpy"' run --allow-copy -- "$frames"

# The proof for a file's pages is a wrap, which this method cannot do.
ZCBUF_METHOD=opencl.alloc_host_ptr exits 0 "$program" run -- \
    "$ZCBUF_BUILD_DIR/arm-import-suite" shared read_only_pages_of_a_file_follow_their_writer
holds stdout "OK ] read_only_pages"

ZCBUF_OPENCL_LIBRARY=$'libOpenCL.so.1\r' refuses 1 "has a space or a line end" devices
