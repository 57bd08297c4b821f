/* Which import a dma-buf gets in OpenCL and CUDA, and what happens when the driver refuses it. */
#include "suite.h"
#include "tests/common/descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>

enum {
    NO_RESOURCES = -5,
    CATCH_ALL = -6,
    CUDA_UNKNOWN = 999,
    /* The CUDA stand-in's imports take turns at three habits with the descriptor. */
    TURNS = 3
};

typedef struct route {
    const char *method;
    const char *runtimes;
    const char *call;
    int refusal;
} route;

/* In order of preference. */
enum {
    ARM,
    EXTERNAL,
    CUDA
};

static const route routes[] = {
    [ARM] = {"opencl.arm_dma_buf", "mali-unlisted|mali-g|mali-no-loader|mali-coherent",
             "clImportMemoryARM", CATCH_ALL},
    [EXTERNAL] = {"opencl.external_dma_buf", "mali-g310|opencl-intel",
                  "clCreateBufferWithProperties", CATCH_ALL},
    [CUDA] = {"cuda.dma_buf", "cuda-thor", "cuImportExternalMemory", CUDA_UNKNOWN},
};

static const route *route_from(const route *start)
{
    for (const route *each = start; each < routes + COUNT(routes); each++) {
        if (runtime_is(each->runtimes))
            return each;
    }
    return NULL;
}

static const route *first_route(void)
{
    if (!route_from(routes))
        skip_because("this is no stand-in for an OpenCL or CUDA driver that imports dma-bufs");
    return route_from(routes);
}

static void refuse_next(const route *each)
{
    CHECK(rig.native->fail_next(each->call, each->refusal));
}

/* With no import left idle. */
static size_t settled_descriptors(void)
{
    OK(zcb_trim(rig.device, 0));
    return open_descriptors();
}

static void use_and_release(zcb_buffer *buffer, producer from)
{
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    ON_CPU(buffer, ZCB_READ);
    release_into(buffer, from.view);
}

TEST_ONCE(a_dma_buf_takes_the_first_route_that_the_driver_has)
{
    const route *first = first_route();
    zcb_buffer_info info = info_of(WRAP_FD(new_dma_buf(SMALL), 0, .flow = ZCB_TO_GPU));
    assert_string_equal(info.method, first->method);
    for (const route *each = first_route(); each; each = route_from(each + 1))
        CHECK(proof_of(each->method).verdict == ZCB_SHARED);
}

TEST_ONCE(each_refusal_leads_to_the_next_route_and_at_last_to_the_mapping)
{
    for (const route *last_refused = first_route(); last_refused;
         last_refused = route_from(last_refused + 1)) {
        producer camera = new_dma_buf(SMALL);
        size_t before = settled_descriptors();
        for (const route *each = first_route(); each && each <= last_refused;
             each = route_from(each + 1))
            refuse_next(each);
        zcb_buffer *buffer = WRAP_FD(camera, 0, .flow = ZCB_BOTH_WAYS);
        const route *next = route_from(last_refused + 1);
        check_reason(buffer, last_refused->call);
        check_reason(buffer, next ? "is imported" : "is mapped");
        if (next)
            assert_string_equal(info_of(buffer).method, next->method);
        use_and_release(buffer, camera);
        CHECK(settled_descriptors() == before);
    }
}

TEST_ONCE(a_refused_dma_buf_that_cannot_be_mapped_is_an_error)
{
    first_route();
    offer_heaps("system");
    producer decoder = quirky_dma_buf(SMALL, STANDIN_UNMAPPABLE);
    zcb_buffer *buffer = NULL;
    for (const route *each = first_route(); each; each = route_from(each + 1))
        refuse_next(each);
    REFUSED(ZCB_ERR_NO_METHOD, first_route()->call,
            zcb_wrap_fd(rig.device, ZCB_FD(decoder.fd), ZCB_DESC(.size = SMALL), &buffer));
    CHECK(!buffer);
    assert_int_equal(zcb_driver_error(), first_route()->refusal);
    check_on_gpu(WRAP_FD(decoder, 0, .size = SMALL));
}

TEST_ONCE_ON("opencl", an_import_that_was_built_without_dma_bufs_falls_back_to_a_mirror)
{
    if (!runtime_is("mali-r14"))
        skip_because("this is no stand-in for a Mali that was built without import");
    producer camera = new_dma_buf(SMALL);
    zcb_buffer *buffer = WRAP_FD(camera, 0, .flow = ZCB_BOTH_WAYS);
    CHECK(is_mirror(info_of(buffer).method));
    check_reason(buffer, "CL_INVALID_PROPERTY (-64)");
    use_and_release(buffer, camera);
}

TEST_ONCE(a_read_only_dma_buf_is_imported_for_reading)
{
    for (const route *each = first_route(); each; each = route_from(each + 1)) {
        offer_heaps("system");
        producer camera = quirky_dma_buf(SMALL, STANDIN_READ_ONLY);
        zcb_buffer *buffer = WRAP_FD(camera, 0, .method = each->method, .flags = ZCB_READ_ONLY);
        for (int frame = 0; frame < FRAMES; frame++) {
            produce(camera, buffer);
            check_on_gpu(buffer);
        }
        rig_tidy();
    }
}

TEST_ONCE(with_no_heap_for_a_proof_a_dma_buf_is_still_imported)
{
    for (const route *each = first_route(); each; each = route_from(each + 1)) {
        offer_heaps("");
        producer camera = quirky_dma_buf(SMALL, STANDIN_STALE_CACHES);
        zcb_device *unproved = another_device(ZCB_OPTIONS(.profile = ZCB_PROFILE_NONE));
        zcb_buffer *buffer = wrap_fd_on(unproved, camera, 0, ZCB_DESC(.method = each->method));
        CHECK(info_of(buffer).verdict == ZCB_UNKNOWN);
        use_and_release(buffer, camera);
        rig_tidy();
    }
}

TEST_ONCE(two_queues_take_turns_at_an_imported_dma_buf)
{
    for (const route *each = first_route(); each; each = route_from(each + 1)) {
        producer camera = new_dma_buf(SMALL);
        zcb_buffer *buffer = WRAP_FD(camera, 0, .size = SMALL, .method = each->method);
        for (int frame = 0; frame < FRAMES; frame++) {
            produce(camera, buffer);
            ON_GPU(buffer, ZCB_WRITE);
            ON_QUEUE(rig.other_queue, buffer, ZCB_WRITE);
        }
        release_into(buffer, camera.view);
    }
}

TEST_ONCE_ON("opencl", a_failed_acquire_or_release_is_reported_and_can_be_tried_again)
{
    if (!runtime_is(routes[EXTERNAL].runtimes))
        skip_because("this is no stand-in with external memory");
    producer camera = new_dma_buf(SMALL);
    zcb_buffer *buffer = WRAP_FD(camera, 0, .size = SMALL, .method = routes[EXTERNAL].method);
    zcb_use use = ZCB_USE(buffer, ZCB_WRITE);
    CHECK(rig.native->fail_next("clEnqueueAcquireExternalMemObjectsKHR", NO_RESOURCES));
    REFUSED(ZCB_ERR_DRIVER, "Acquire", gpu_begin(rig.queue, &use, 1));
    ON_GPU(buffer, ZCB_WRITE);
    CHECK(rig.native->fail_next("clEnqueueReleaseExternalMemObjectsKHR", NO_RESOURCES));
    REFUSED(ZCB_ERR_DRIVER, "Release", zcb_cpu_begin(&use));
    ON_CPU(buffer, ZCB_READ);
    release_into(buffer, camera.view);
}

static void require_thor(void)
{
    if (!runtime_is(routes[CUDA].runtimes))
        skip_because("this is no stand-in for a CUDA driver that imports dma-bufs");
}

TEST_ONCE_ON("cuda", an_import_that_cannot_be_given_an_address_leaves_nothing_behind)
{
    require_thor();
    producer camera = new_dma_buf(SMALL);
    size_t before = settled_descriptors();
    for (int turn = 0; turn < TURNS; turn++) {
        zcb_buffer *buffer = NULL;
        CHECK(rig.native->fail_next("cuExternalMemoryGetMappedBuffer", CUDA_UNKNOWN));
        REFUSED(ZCB_ERR_NO_METHOD, "cuExternalMemoryGetMappedBuffer",
                zcb_wrap_fd(rig.device, ZCB_FD(camera.fd), ZCB_DESC(.method = routes[CUDA].method),
                            &buffer));
        CHECK(settled_descriptors() == before);
    }
}

static void restore_limit(void *limit)
{
    CHECK(setrlimit(RLIMIT_NOFILE, limit) == 0);
}

TEST_ONCE_ON("cuda", whoever_closes_the_descriptor_it_is_closed_once)
{
    enum {
        LIMIT = 128
    };
    require_thor();
    static struct rlimit usual;
    CHECK(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, usual.rlim_max}) == 0);
    defer(restore_limit, &usual);

    producer camera = new_dma_buf(SMALL);
    size_t before = settled_descriptors();
    for (int turn = 0; turn < TURNS; turn++) {
        zcb_buffer *buffer = WRAP_FD(camera, 0, .method = routes[CUDA].method);
        ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
        witness_check();
        /* The same dma-buf takes every free number, and so any that the driver has given up. */
        int copies[LIMIT];
        size_t count = 0;
        while ((copies[count] = fcntl(camera.fd, F_DUPFD_CLOEXEC, 0)) >= 0)
            count++;
        release_into(buffer, camera.view);
        OK(zcb_trim(rig.device, 0));
        while (count)
            CHECK(close(copies[--count]) == 0);
        CHECK(open_descriptors() == before);
    }
}
