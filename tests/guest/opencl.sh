#!/usr/bin/env bash
# In the guest, on PoCL, which imports no dma-buf: it is given their mappings, or a mirror of them.
# shellcheck source=tests/guest/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/helpers.sh"

case_the_cameras_buffers_are_shared() {
    captures 300 "$single_planar"
    shares_by opencl.use_host_ptr
    says "the dma-buf is mapped"
}

case_a_heaps_buffers_are_shared_at_the_drivers_pitch() {
    captures 20 --heap system --format UYVY --pitch 1000 "$single_planar"
    says "UYVY, pitch 1000, single-planar"
    shares_by opencl.use_host_ptr
}

case_udmabufs_are_shared() {
    captures 20 --heap udmabuf --format NV12 --pitch 100 "$multi_planar"
    says "NV12, pitch 320, multi-planar"
    shares_by opencl.use_host_ptr
}

# vivid puts a header before the pixels of this format, which has two dma-bufs to a frame.
case_a_mirror_shows_each_new_frame() {
    local heap
    for heap in "" udmabuf; do
        ZCBUF_POLICY=must-copy captures 20 ${heap:+--heap "$heap"} --format NM16 "$multi_planar"
        says "method      opencl.mirror, copied"
        says "to the GPU, $((20 * width * height)) bytes to the CPU"
        never_says "copied      0 bytes"
    done
}

case_the_descriptor_topic_passes() {
    conforms test-conformance descriptors/,{dma_buf,an_exported},!imported,{fastest,must-}
}

case_implicit_fences_are_waited_for() {
    conforms test-guest-fences fastest must-copy
}

case_the_camera_program_explains_what_it_cannot_do() {
    local camera=("$build/zcbuf-camera" "${small_and_fast[@]}")
    exits 1 "${camera[@]}" --format MJPG
    says "'MJPG' is not one whose luma can be read"
    exits 1 "${camera[@]}" --format NM12 "$single_planar"
    says "has no format NM12"
    exits 1 "${camera[@]}" --heap absent
    says 'name one of the heaps that are there: "system"'
    exits 1 "${camera[@]}" --heap memfd
    says "refuses a buffer; it needs a dma-buf"
    exits 1 "${camera[@]}" -o /dev/full
    says "cannot write '/dev/full': No space left"
}

# The build may lie in a folder that only its owner can enter.
case_an_ordinary_user_is_told_how_to_get_at_a_heap() {
    local user=(setpriv --reuid 65534 --regid 65534 --clear-groups
        env -i HOME="$PWD" OCL_ICD_VENDORS=pocl.icd)
    cp "$build"/{zcbuf-camera,libzcbuf.so.0} .
    chmod -R a+rwX .
    exits 1 "${user[@]}" ./zcbuf-camera "$multi_planar"
    says "Permission denied; cameras usually belong to the group"

    chmod a+rw "$multi_planar"
    exits 1 "${user[@]}" ./zcbuf-camera --device opencl --heap system "$multi_planar"
    says "cannot open /dev/dma_heap/system: Permission denied (errno 13)"
    says "udev rule"
    same "$(stat -c %a /dev/dma_heap/system)" 600
}

run_cases
