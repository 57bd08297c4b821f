/* Which route a descriptor takes, and how long its import is kept. */
#include "suite.h"

#include <zcbuf/tune.h>

enum {
    CAMERA_BUFFERS = 4,
    LONG_RUN = 300,
    NV12_FRAME = 3133440,
    MOST_IDLE = 32
};

static zcb_buffer *wrap_frame(zcb_device *device, producer from)
{
    return wrap_fd_on(device, from, 0, ZCB_DESC(.flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE));
}

static void rotate(const producer cameras[CAMERA_BUFFERS], bool keep_buffers)
{
    zcb_buffer *buffers[CAMERA_BUFFERS] = {0};
    uint64_t before = counters_of(rig.device).imports;
    size_t descriptors = 0;
    bool shared = false;
    for (size_t frame = 0; frame < LONG_RUN; frame++) {
        size_t slot = frame % CAMERA_BUFFERS;
        /* The start of a frame is enough to tell it from the others. */
        produce((producer){cameras[slot].fd, SMALL, cameras[slot].view}, buffers[slot]);
        zcb_buffer *buffer = buffers[slot] ? buffers[slot] : wrap_frame(rig.device, cameras[slot]);
        ON_GPU(buffer, ZCB_READ, .size = SMALL);
        shared = info_of(buffer).verdict == ZCB_SHARED;
        if (keep_buffers)
            buffers[slot] = buffer;
        else
            release(buffer);
        witness_check();
        if (frame == CAMERA_BUFFERS)
            descriptors = open_descriptors();
    }
    uint64_t imports = counters_of(rig.device).imports - before;
    CHECK(shared ? imports == CAMERA_BUFFERS : imports <= CAMERA_BUFFERS);
    assert_int_equal(open_descriptors(), descriptors);
    for (size_t slot = 0; keep_buffers && slot < CAMERA_BUFFERS; slot++)
        release(buffers[slot]);
    OK(zcb_trim(rig.device, 0));
}

TEST_ONCE(four_camera_buffers_make_four_imports)
{
    offer_heaps("system");
    producer cameras[CAMERA_BUFFERS];
    for (size_t i = 0; i < CAMERA_BUFFERS; i++)
        cameras[i] = quirky_dma_buf(NV12_FRAME, 0);
    rotate(cameras, true);
    rotate(cameras, false);
}

TEST_ONCE(four_memfds_make_four_imports_even_unsealed)
{
    if (access("/proc/self/pagemap", R_OK) != 0)
        skip_because("the kernel does not say which pages are mapped");
    producer memfds[CAMERA_BUFFERS];
    for (size_t i = 0; i < CAMERA_BUFFERS; i++)
        memfds[i] = new_memfd(SMALL, i % 2 ? F_SEAL_SHRINK : 0);
    rotate(memfds, false);
}

TEST_ONCE(an_import_is_dropped_when_its_memfd_has_lost_the_pages)
{
    producer memory = new_memfd(2 * page_size(), 0);
    for (int way = 0; way < 2; way++) {
        zcb_buffer *buffer = wrap_frame(rig.device, memory);
        if (info_of(buffer).verdict != ZCB_SHARED)
            skip_because("the device does not share a memfd");
        release(buffer);
        uint64_t before = counters_of(rig.device).imports;
        if (way)
            CHECK(ftruncate(memory.fd, 0) == 0 && ftruncate(memory.fd, (off_t)memory.size) == 0);
        else
            CHECK(fallocate(memory.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                            (off_t)page_size(), (off_t)page_size()) == 0);
        produce(memory, NULL);
        buffer = wrap_frame(rig.device, memory);
        check_on_gpu(buffer);
        release(buffer);
        assert_int_equal(counters_of(rig.device).imports, before + 1);
    }
}

static void wrap_and_close(zcb_device *device, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        zcb_buffer *buffer = NULL;
        int fd = standin_dma_buf(page_size(), 0);
        OK(zcb_wrap_fd(device, ZCB_FD(fd), ZCB_DESC(.policy = ZCB_MUST_COPY), &buffer));
        CHECK(close(fd) == 0);
        OK(zcb_release(buffer));
    }
}

TEST_ONCE(idle_imports_are_bounded_and_go_with_a_trim_or_the_device)
{
    offer_heaps("system");
    zcb_device *frugal = another_device(ZCB_OPTIONS(.max_idle_bytes = 3 * page_size()));
    size_t before = open_descriptors();
    wrap_and_close(rig.device, (size_t)3 * MOST_IDLE);
    assert_int_equal(open_descriptors(), before + MOST_IDLE);
    OK(zcb_trim(rig.device, 2 * page_size()));
    assert_int_equal(open_descriptors(), before + 2);
    OK(zcb_trim(rig.device, 0));
    assert_int_equal(open_descriptors(), before);

    wrap_and_close(frugal, MOST_IDLE);
    assert_int_equal(open_descriptors(), before + 3);
    close_device(frugal);
    assert_int_equal(open_descriptors(), before);
}

TEST_ONCE(our_duplicate_closes_on_exec)
{
    producer camera = camera_with(0);
    int next = dup(camera.fd);
    CHECK(close(next) == 0);
    WRAP_FD(camera, 0, .policy = ZCB_MUST_COPY);
    assert_int_equal(fcntl(next, F_GETFD), FD_CLOEXEC);
}

TEST_ONCE(the_descriptor_count_is_flat_through_failures)
{
    release(wrap_frame(rig.device, camera_with(0)));
    OK(zcb_trim(rig.device, 0));
    size_t before = open_descriptors();
    for (int round = 1; round <= 1000; round++) {
        /* It fails late: by then the descriptor is duplicated and mapped. */
        bool fails = round % 10 == 0;
        zcb_desc *desc = ZCB_DESC(.gpu_use = ZCB_USE_ONCE, .policy = fails ? ZCB_MUST_COPY : 0,
                                  .method = fails ? allocating_method(0) : NULL);
        zcb_buffer *buffer = NULL;
        int fd = standin_dma_buf(page_size(), 0);
        EXPECT(fails ? ZCB_ERR_NO_METHOD : ZCB_OK,
               zcb_wrap_fd(rig.device, ZCB_FD(fd), desc, &buffer));
        CHECK(close(fd) == 0);
        int unrelated = open("/dev/null", O_RDONLY | O_CLOEXEC);
        OK(zcb_release(buffer));
        OK(zcb_trim(rig.device, 0));
        CHECK(close(unrelated) == 0);
    }
    assert_int_equal(open_descriptors(), before);
}

TEST_ONCE(running_out_of_descriptors_is_an_error)
{
    producer camera = camera_with(0);
    zcb_buffer *held = WRAP_FD(new_memfd(SMALL, 0), 0, .policy = ZCB_MUST_COPY);
    zcb_buffer *buffer = NULL;
    int fd = 0;
    use_up_descriptors();
    zcb_status wrapped = zcb_wrap_fd(rig.device, ZCB_FD(camera.fd), NULL, &buffer);
    zcb_status allocated = zcb_alloc_fd(rig.device, NULL, ZCB_DESC(.size = SMALL), &buffer);
    zcb_status exported = zcb_export_fd(held, &fd);
    give_descriptors_back();
    CHECK(wrapped == ZCB_ERR_NO_MEMORY && allocated == ZCB_ERR_NO_MEMORY && !buffer);
    CHECK(exported == ZCB_ERR_NO_MEMORY && fd == -1);
}

TEST_ONCE(the_reason_says_which_route_was_taken)
{
    producer camera = camera_with(0);
    zcb_buffer *buffer = wrap_frame(rig.device, camera);
    zcb_buffer_info info = info_of(buffer);
    release(buffer);
    if (dma_buf_route()) {
        assert_string_equal(info.method, dma_buf_route());
        CHECK(mentions(info.reason, "the dma-buf is imported"));
    } else {
        CHECK(mentions(info.reason, runtime_is("shadow") ? "the mapping is mirrored"
                                                         : "the driver is given the mapping"));
    }
    info = info_of(WRAP_FD(camera, 0, .policy = ZCB_MUST_COPY));
    CHECK(mentions(info.reason, "the dma-buf is mapped, and the mapping is mirrored"));
}

TEST_ONCE(arms_host_import_never_gets_a_dma_bufs_mapping)
{
    if (!runtime_is("mali"))
        skip_because("the driver is not Arm's");
    zcb_buffer *buffer = NULL;
    REFUSED(ZCB_ERR_NO_METHOD, "undefined",
            zcb_wrap_fd(rig.device, ZCB_FD(camera_with(0).fd),
                        ZCB_DESC(.method = "opencl.arm_import"), &buffer));
    WRAP_FD(new_memfd(SMALL, 0), 0, .policy = ZCB_MUST_SHARE, .method = "opencl.arm_import");
}

TEST_ONCE(dma_buf_methods_serve_nothing_else)
{
    const char *route = dma_buf_route();
    if (!route)
        skip_because("no method imports dma-bufs");
    zcb_desc *desc = ZCB_DESC(.size = page_size(), .method = route);
    zcb_buffer *buffer = NULL;
    CHECK(!proof_of(route).can_wrap);
    REFUSED(ZCB_ERR_NO_METHOD, "only dma-bufs", zcb_alloc(rig.device, desc, &buffer));
    REFUSED(ZCB_ERR_NO_METHOD, "only dma-bufs",
            zcb_wrap(rig.device, pages(page_size()), desc, &buffer));
    REFUSED(ZCB_ERR_NO_METHOD, "only dma-bufs",
            zcb_wrap_fd(rig.device, ZCB_FD(new_memfd(SMALL, 0).fd), desc, &buffer));

    zcb_device *tuned = another_device(ZCB_OPTIONS(.cache_folder = "/dev/null"));
    EXPECT(ZCB_ERR_STORAGE, zcb_tune(tuned));
    EXPECT(ZCB_END, zcb_tuned_costs(tuned, route, &(zcb_costs)ZCB_INIT(zcb_costs)));
}

TEST_ONCE(with_no_heap_nothing_is_claimed_to_be_shared)
{
    const char *route = dma_buf_route();
    offer_heaps("");
    zcb_device *device = another_device(NULL);
    producer camera = quirky_dma_buf(SMALL, 0);
    zcb_buffer *buffer = NULL;
    EXPECT(ZCB_ERR_NO_METHOD,
           zcb_wrap_fd(device, ZCB_FD(camera.fd), ZCB_DESC(.policy = ZCB_MUST_SHARE), &buffer));
    buffer = wrap_frame(device, camera);
    assert_int_equal(info_of(buffer).verdict, route ? ZCB_UNKNOWN : ZCB_COPIED);
    CHECK(mentions(info_of(buffer).reason, "no dma-buf to experiment on"));
    check_on_gpu(buffer);
}
