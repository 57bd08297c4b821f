/* DMA_BUF_IOCTL_SYNC round every use of a dma-buf's mapping. */
#include "suite.h"

static zcb_buffer *mirror_of(producer camera, uint32_t flags)
{
    return WRAP_FD(camera, 0, .policy = ZCB_MUST_COPY, .flags = flags);
}

TEST_ONCE(each_cpu_access_has_a_pair_in_its_direction)
{
    producer camera = camera_with(0);
    zcb_buffer *buffer = WRAP_FD(camera, 0, .gpu_use = ZCB_USE_ONCE);
    SYNCS(camera, "");
    ON_CPU(buffer, ZCB_READ);
    SYNCS(camera, "+r -r");
    ON_CPU(buffer, ZCB_WRITE);
    SYNCS(camera, "+rw -rw");
    ON_CPU(buffer, ZCB_OVERWRITE);
    SYNCS(camera, "+w -w");
    ON_CPU(buffer, ZCB_OVERWRITE, .size = 100);
    SYNCS(camera, "+rw -rw");
    produce(camera, buffer);
    release(buffer);
    SYNCS(camera, "");
}

TEST_ONCE(caches_are_left_alone_under_an_open_writer)
{
    producer camera = camera_with(STANDIN_STALE_CACHES);
    zcb_buffer *buffer = mirror_of(camera, 0);
    zcb_use reader = ZCB_USE(buffer, ZCB_READ, .size = 64);
    zcb_use writer = ZCB_USE(buffer, ZCB_WRITE, .offset = 64, .size = 64);
    OK(zcb_cpu_begin(&reader));
    OK(zcb_cpu_begin(&writer));
    cpu_work(&writer);
    SYNCS(camera, "+r -r +rw");
    ON_CPU(buffer, ZCB_WRITE, .offset = 128, .size = 64);
    OK(zcb_cpu_end(&reader));
    SYNCS(camera, "");
    OK(zcb_cpu_keep_reading(&writer));
    SYNCS(camera, "-rw +r");
    check_bytes(camera.view, model_of(buffer), camera.size, "what a device reads", 0);
    OK(zcb_cpu_end(&writer));
    SYNCS(camera, "-r");
}

TEST_ONCE(a_mirrors_copies_have_pairs_of_their_own)
{
    producer camera = camera_with(STANDIN_STALE_CACHES);
    zcb_buffer *buffer = mirror_of(camera, 0);
    ON_GPU(buffer, ZCB_WRITE);
    SYNCS(camera, "+r -r");
    check_on_gpu(buffer);
    SYNCS(camera, "");
    ON_CPU(buffer, ZCB_READ);
    SYNCS(camera, "+rw -rw +r -r");
    ON_GPU(buffer, ZCB_OVERWRITE);
    release_into(buffer, camera.view);
    SYNCS(camera, "+rw -rw");
}

TEST_ONCE(kernels_have_a_pair_only_if_they_use_the_mapping)
{
    producer camera = camera_with(0);
    zcb_buffer *buffer = WRAP_FD(camera, 0, .gpu_use = ZCB_USE_ONCE);
    if (info_of(buffer).verdict != ZCB_SHARED)
        skip_because("the device does not share a dma-buf");
    check_on_gpu(buffer);
    produce(camera, buffer);
    SYNCS(camera, dma_buf_route() ? "" : "+r -r");
    ON_GPU(buffer, ZCB_WRITE);
    ON_GPU(buffer, ZCB_READ);
    release(buffer);
    SYNCS(camera, dma_buf_route() ? "" : "+rw -rw");
}

TEST_ONCE(a_buffer_at_rest_has_a_pair_for_each_rest)
{
    producer camera = camera_with(STANDIN_STALE_CACHES);
    zcb_buffer *buffer = mirror_of(camera, ZCB_CPU_AT_REST);
    SYNCS(camera, "+rw");
    produce(camera, buffer);
    SYNCS(camera, "-rw +rw");
    check_bytes(zcb_buffer_data(buffer), camera.view, camera.size, "the bytes at rest", 0);
    check_on_gpu(buffer);
    SYNCS(camera, "-rw +r -r");
    OK(zcb_reclaim(buffer, ZCB_FOREVER));
    release(buffer);
    SYNCS(camera, "+rw -rw");
}

TEST_ONCE(an_interrupted_sync_is_tried_again)
{
    producer camera = camera_with(STANDIN_STALE_CACHES);
    zcb_buffer *buffer = mirror_of(camera, 0);
    zcb_use use = ZCB_USE(buffer, ZCB_WRITE);
    standin_fail_syncs(camera.fd, EINTR, 3);
    OK(zcb_cpu_begin(&use));
    cpu_work(&use);
    standin_fail_syncs(camera.fd, EAGAIN, 3);
    OK(zcb_cpu_end(&use));
    SYNCS(camera, "+rw -rw");
    release_into(buffer, camera.view);
}

TEST_ONCE(a_failed_sync_opens_nothing_and_loses_nothing)
{
    producer camera = camera_with(STANDIN_STALE_CACHES);
    zcb_buffer *buffer = mirror_of(camera, 0);
    zcb_use use = ZCB_USE(buffer, ZCB_READ);
    standin_fail_syncs(camera.fd, EIO, 2);
    REFUSED(ZCB_ERR_DRIVER, "DMA_BUF_IOCTL_SYNC", zcb_cpu_begin(&use));
    assert_int_equal(zcb_driver_error(), EIO);
    REFUSED(ZCB_ERR_DRIVER, "DMA_BUF_IOCTL_SYNC", gpu_begin(rig.queue, &use, 1));
    CHECK(!use.token);
    SYNCS(camera, "");
    check_on_gpu(buffer);
}
