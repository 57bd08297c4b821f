/* memfds, dma-bufs, heaps and outside parties. */
#include "tests/common/descriptors.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "subject.h"

static subject *wrapped_fd(zcb_device *device, producer from)
{
    subject *self = new_subject(from.view);
    self->lost = !INSIST(
        zcb_wrap_fd(device, ZCB_FD(from.fd), CONFIGURED(.size = SUBJECT_BYTES), &self->buffer));
    return self;
}

static void produce_with_fence(subject *frame, producer from, int fence)
{
    zcb_use loan = ZCB_USE(frame->buffer, ZCB_OVERWRITE);
    frame->lost = frame->lost || !INSIST(zcb_outside_begin(&loan, ZCB_FOREVER));
    if (frame->lost)
        return;
    pattern_fill(from.view, SUBJECT_BYTES);
    memcpy(frame->model, from.view, SUBJECT_BYTES);
    if (ATTEMPT(zcb_outside_end(&loan, fence)) != ZCB_OK && loan.token)
        OK(zcb_outside_end(&loan, fence));
}

/* The second buffer finds the first one's import. */
static void camera_frames(producer camera)
{
    int fence = eventfd(1, EFD_CLOEXEC);
    close_later(fence);
    zcb_device *device = new_device(ZCB_WAIT_FAST);
    subject *frame = wrapped_fd(device, camera);
    on_cpu(frame, WHOLE(ZCB_WRITE));
    on_gpu(rig.queue, frame, frame, WHOLE(ZCB_WRITE), END_ON_QUEUE);
    on_cpu(frame, WHOLE(ZCB_READ));
    let_go(frame);

    frame = wrapped_fd(device, camera);
    produce_with_fence(frame, camera, fence);
    on_gpu(rig.queue, frame, frame, WHOLE(ZCB_WRITE), END_ON_QUEUE);
    let_go(frame);
    INSIST(zcb_trim(device, 0));
}

static void memfd_frames(void)
{
    camera_frames(new_memfd(SUBJECT_BYTES, 0));
}

static void dma_buf_frames(void)
{
    /* This has the stand-in close what it keeps for each dma-buf, after the round. */
    offer_heaps("system");
    camera_frames(new_dma_buf(SUBJECT_BYTES));
}

static void sweep_routes(scenario *play, bool of_dma_bufs)
{
    sweep(play);
    configured = (configuration){"must-copy", ZCB_MUST_COPY, NULL};
    sweep(play);
    const char *method;
    for (size_t i = 0; of_dma_bufs && (method = zcb_method_name(rig.device, i)); i++) {
        configured = (configuration){method, ZCB_POLICY_DEFAULT, method};
        if (proof_of(method).dma_buf_only && proof_of(method).verdict == ZCB_SHARED)
            sweep(play);
    }
}

TEST_ONCE(a_memfd_is_wrapped_twice)
{
    sweep_routes(memfd_frames, false);
}

TEST_ONCE(a_dma_buf_is_wrapped_twice)
{
    sweep_routes(dma_buf_frames, true);
}

static void heaps(void)
{
    offer_heaps("system udmabuf");
    zcb_device *device = new_device(ZCB_WAIT_FAST);
    static const char *const names[] = {"system", "udmabuf", "memfd"};
    for (size_t i = 0; i < COUNT(names); i++) {
        subject *frame = new_subject(NULL);
        frame->lost = !INSIST(zcb_alloc_fd(device, ZCB_HEAP(.name = names[i]),
                                           ZCB_DESC(.size = SUBJECT_BYTES), &frame->buffer));
        on_cpu(frame, WHOLE(ZCB_OVERWRITE));
        int fd = -1;
        if (frame->lost || !INSIST(zcb_export_fd(frame->buffer, &fd)))
            continue;
        close_later(fd);
        let_go(frame);
        uint8_t bytes[SUBJECT_BYTES];
        CHECK(pread(fd, bytes, sizeof bytes, 0) == (ssize_t)sizeof bytes);
        check_bytes(bytes, frame->model, sizeof bytes, "the exported pages", 0);
    }
    zcb_heap_info info = ZCB_INIT(zcb_heap_info);
    INSIST(zcb_list_heaps(0, &info));
}

TEST_ONCE(each_heap_gives_a_buffer_to_export)
{
    sweep(heaps);
}
