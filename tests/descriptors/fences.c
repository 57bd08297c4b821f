/* A dma-buf's implicit fences. */
#include "suite.h"

#include <sys/eventfd.h>

static zcb_status call_gpu_read(void *buffer)
{
    ON_GPU(buffer, ZCB_READ);
    return ZCB_OK;
}

static void finish_frame(producer camera, zcb_buffer *buffer)
{
    produce(camera, NULL);
    memcpy(model_of(buffer), camera.view, camera.size);
    standin_set_fence(camera.fd, STANDIN_IDLE);
}

TEST_ONCE(polls_and_limits_meet_the_fence_of_their_direction)
{
    producer camera = camera_with(0);
    zcb_buffer *buffer = WRAP_FD(camera, 0, .gpu_use = ZCB_USE_ONCE);
    zcb_use use = ZCB_USE(buffer, ZCB_READ);
    standin_set_fence(camera.fd, STANDIN_DEVICE_WRITES);
    CHECK(!is_ready(use));
    REFUSED(ZCB_TIMEOUT, "fences", zcb_cpu_begin_within(&use, MILLISECOND));
    EXPECT(ZCB_TIMEOUT, zcb_outside_begin(&use, ZCB_POLL));
    EXPECT(ZCB_TIMEOUT, zcb_wait_for_outside(buffer, ZCB_READ, MILLISECOND));
    CHECK(info_of(buffer).wait_ns > 0);
    SYNCS(camera, "");

    standin_set_fence(camera.fd, STANDIN_DEVICE_READS);
    CHECK(is_ready(use) && !is_ready(ZCB_USE(buffer, ZCB_OVERWRITE)));
    OK(zcb_wait_for_outside(buffer, ZCB_READ, ZCB_POLL));
    EXPECT(ZCB_TIMEOUT, zcb_wait_for_outside(buffer, ZCB_WRITE, ZCB_POLL));
    check_on_gpu(buffer);
    standin_set_fence(camera.fd, STANDIN_IDLE);
    ON_CPU(buffer, ZCB_WRITE);
}

TEST_ONCE(the_cpu_waits_for_a_frame_that_is_being_written)
{
    producer camera = camera_with(STANDIN_STALE_CACHES);
    zcb_buffer *buffer = WRAP_FD(camera, 0, .policy = ZCB_MUST_COPY);
    zcb_use use = ZCB_USE(buffer, ZCB_READ);
    standin_set_fence(camera.fd, STANDIN_DEVICE_WRITES);
    test_thread *reader = start_blocked(call_cpu_begin, &use);
    finish_frame(camera, buffer);
    OK(join_thread(reader));
    cpu_work(&use);
    OK(zcb_cpu_end(&use));
}

TEST_ONCE(so_does_the_gpu)
{
    require_thread_safe_driver();
    const zcb_policy policies[] = {ZCB_FASTEST, ZCB_MUST_COPY};
    producer camera = camera_with(0);
    for (size_t i = 0; i < COUNT(policies); i++) {
        zcb_buffer *buffer = WRAP_FD(camera, 0, .gpu_use = ZCB_USE_ONCE, .policy = policies[i]);
        standin_set_fence(camera.fd, STANDIN_DEVICE_WRITES);
        test_thread *reader = start_blocked(call_gpu_read, buffer);
        finish_frame(camera, buffer);
        OK(join_thread(reader));
        release(buffer);
    }
}

TEST_ONCE(a_mirror_is_not_written_back_under_a_reader)
{
    producer display = camera_with(0);
    atomic_int released = 0;
    zcb_buffer *buffer = WRAP_FD(display, 0, .policy = ZCB_MUST_COPY, .on_release = count_release,
                                 .context = &released);
    ON_GPU(buffer, ZCB_OVERWRITE);
    witness_check();
    standin_set_fence(display.fd, STANDIN_DEVICE_READS);
    CHECK(!is_ready(ZCB_USE(buffer, ZCB_READ)));
    const uint8_t *wanted = disown(buffer);
    OK(zcb_release(buffer));
    EXPECT(ZCB_TIMEOUT, zcb_collect(rig.device, MILLISECOND));
    CHECK(released == 0 && memcmp(display.view, wanted, display.size) != 0);
    standin_set_fence(display.fd, STANDIN_IDLE);
    OK(zcb_collect(rig.device, ZCB_FOREVER));
    CHECK(released == 1);
    check_bytes(display.view, wanted, display.size, "the dma-buf", 0);
}

TEST_ONCE(an_outside_partys_fence_can_be_polled_too)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    zcb_use loan = ZCB_USE(buffer, ZCB_READ);
    int fence = eventfd(0, EFD_CLOEXEC);
    close_later(fence);
    OK(zcb_outside_begin(&loan, ZCB_FOREVER));
    OK(zcb_outside_end(&loan, fence));
    EXPECT(ZCB_TIMEOUT, zcb_wait_for_outside(buffer, ZCB_WRITE, ZCB_POLL));
    CHECK(eventfd_write(fence, 1) == 0);
    OK(zcb_wait_for_outside(buffer, ZCB_WRITE, ZCB_POLL));
    REFUSED(ZCB_ERR_INVALID, "access", zcb_wait_for_outside(buffer, 0, ZCB_POLL));
    REFUSED(ZCB_ERR_INVALID, "NULL", zcb_wait_for_outside(NULL, ZCB_READ, ZCB_POLL));
}
