#!/usr/bin/env bash
# Runs the import program and the suite under `zcbuf run`, inside with-runtime.sh.
# usage: check.sh ALIGNED MISALIGNED [PROGRAM]
# The first two say how such memory is to be imported: native, shared or mirrored. Proofs for
# misaligned memory are slow on the stand-ins, so the second may be "untried".
set -euo pipefail

zcbuf=$ZCBUF_BUILD_DIR/zcbuf
frames=$ZCBUF_BUILD_DIR/${3:-arm-import-frames}
suite=$ZCBUF_BUILD_DIR/arm-import-suite
right="30 frames, 0 wrong pixels"
frame_bytes=262144

# expect STATUS TEXT... -- COMMAND...
expect() {
    local wanted=$1 texts=() status=0 output text
    for (( ; $# > 1; )); do
        shift
        [[ $1 != -- ]] || break
        texts+=("$1")
    done
    shift
    output=$("$@" 2>&1) || status=$?
    for text in "${texts[@]}"; do
        if [[ $status != "$wanted" || $output != *"$text"* ]]; then
            printf '%s\nFAILED: %s\nwanted status %s and "%s"; the status was %s\n' \
                "$output" "$*" "$wanted" "$text" "$status"
            exit 1
        fi
    done
    printf '%s\n' "$output" | tail -n 3
}

# Both buffers go up when they are imported; then one goes each way in every frame.
copied_by() {
    echo "copied $(($1 * 32 * frame_bytes)) bytes to the device and $(($1 * 30 * frame_bytes)) bytes back"
}

check_frames() {
    local way=$1 offset=$2
    if [[ $way == mirrored ]]; then
        expect 3 "cannot import $frame_bytes bytes" "use --allow-copy" "clImportMemoryARM failed" \
            -- "$zcbuf" run -- "$frames" "$offset"
        expect 0 "$right" " 2 $way" "$(copied_by 1)" -- "$zcbuf" run --allow-copy -- "$frames" "$offset"
    else
        expect 0 "$right" " 2 $way" "$(copied_by 0)" -- "$zcbuf" run --allow-copy -- "$frames" "$offset"
    fi
}

check_frames "$1" 0
[[ $2 == untried ]] || check_frames "$2" 4

dma_bufs=("$suite" "$1" dma_bufs_carry_frames_between_devices)
expect 0 " 2 $1" -- "$zcbuf" run --allow-copy -- "${dma_bufs[@]}"

if [[ $1 == mirrored ]]; then
    expect 1 "of dma-buf" "use --allow-copy" -- "$zcbuf" run -- "${dma_bufs[@]}"
    # shellcheck disable=SC2016 # for the inner shell
    expect 137 "$(copied_by 2)" -- "$zcbuf" run --allow-copy -- sh -c '"$0" && exec "$0" 0 crash' "$frames"
    "$zcbuf" run --allow-copy -- "$suite" "$1"
else
    "$zcbuf" run -- "$suite" "$1"
fi
