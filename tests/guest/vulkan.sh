#!/usr/bin/env bash
# In the guest, on a lavapipe that imports dma-bufs, under the validation layer.
# shellcheck source=tests/guest/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/helpers.sh"

case_the_cameras_buffers_are_imported() {
    captures 300 "$single_planar"
    shares_by vulkan.dma_buf
}

case_a_heaps_buffers_are_imported_at_the_drivers_pitch() {
    captures 20 --heap system --format NV12 --pitch 1000 "$multi_planar"
    says "NV12, pitch 1000, multi-planar"
    shares_by vulkan.dma_buf
}

case_udmabufs_are_imported() {
    captures 20 --heap udmabuf "$single_planar"
    shares_by vulkan.dma_buf
}

case_the_cameras_check_can_fail() {
    exits 1 "$build/test-camera-faulty" "${small_and_fast[@]}" --frames 3 --check
    says "FAILED: 0 of 3 frames"
}

case_two_processes_import_one_dma_buf() {
    exits 0 "$build/example-two-processes"
    says "squares are right"
    says "owner: vulkan.dma_buf, shared"
    says "worker: vulkan.dma_buf, shared"
}

case_the_descriptor_topic_passes() {
    conforms test-conformance descriptors/,imported_dma_buf descriptors/,dma_buf,must-copy \
        descriptors/an_exported,must-share
}

case_implicit_fences_are_waited_for() {
    conforms test-guest-fences must-share
}

case_the_doctor_proves_the_import() {
    exits 0 "$build/zcbuf" doctor --untimed --time-limit 300 --device vulkan:0
    matches 'vulkan\.dma_buf +shared'
}

# With no device to time, which takes long here.
case_the_doctor_times_the_heaps() {
    ZCBUF_VULKAN_LIBRARY=$PWD/absent exits 1 "$build/zcbuf" doctor --time-limit 300
    matches 'usable +system: read at [0-9]+ MB/s'
    matches 'usable +udmabuf: read at [0-9]+ MB/s'
}

run_cases
