/* How the tests drive CUDA, and what only CUDA has. */
#include "fixture.h"
#include "tests/common/native_cuda.h"
#include "tests/standin/cuda/standin_cuda.h"

static zcb_status upload(zcb_bulk *bulk, void *queue, void *to, size_t offset, const void *from,
                         size_t size)
{
    return zcb_cuda_upload(bulk, queue, (uintptr_t)to + offset, from, size);
}

static zcb_status download(zcb_bulk *bulk, void *queue, void *to, void *from, size_t offset,
                           size_t size)
{
    return zcb_cuda_download(bulk, queue, to, (uintptr_t)from + offset, size);
}

static void copy_on_gpu(void *queue, void *to, void *from, size_t size)
{
    CUDA_OK(cuMemcpyDtoDAsync, (uintptr_t)to, (uintptr_t)from, size, queue);
}

static bool fail_nth(const char *call, unsigned nth)
{
    if (!zcb_driver_function(rig.device, "standin_cuda_fail"))
        return false;
    DRIVER(standin_cuda_fail)(call, nth, CUDA_ERROR_OUT_OF_MEMORY);
    return true;
}

const bulk_api bulk_cuda = {
    .upload = upload,
    .download = download,
    .copy_on_gpu = copy_on_gpu,
    .fail_nth = fail_nth,
    .pinning_call = "cuMemHostRegister",
    .calls_of_a_copy = (const char *const[]){"cuMemcpyHtoDAsync", "cuMemcpyDtoHAsync",
                                             "cuEventRecord", "cuEventQuery", "cuEventSynchronize",
                                             "cuStreamSynchronize", "cuCtxPushCurrent", NULL},
};

TEST_ONCE_ON("cuda", a_capturing_stream_is_refused_and_its_capture_goes_on)
{
    zcb_bulk *bulk = staging_bulk(2);
    void *memory = gpu_memory(LAPS);
    uint8_t *data = pages(LAPS);
    round_trip(bulk, rig.queue, memory, LAPS);

    CUgraph graph = NULL;
    CUDA_OK(cuStreamBeginCapture, rig.queue, CU_STREAM_CAPTURE_MODE_GLOBAL);
    REFUSED(ZCB_ERR_INVALID, "captur", upload(bulk, rig.queue, memory, 0, data, LAPS));
    REFUSED(ZCB_ERR_INVALID, "captur", download(bulk, rig.queue, data, memory, 0, LAPS));
    OK(upload(bulk, rig.other_queue, memory, 0, data, LAPS));
    CUDA_OK(cuStreamEndCapture, rig.queue, &graph);
    CUDA_OK(cuGraphDestroy, graph);
    check_gpu(rig.other_queue, memory, data, LAPS);
}

TEST_ONCE_ON("cuda", the_default_streams_work)
{
    zcb_bulk *bulks[] = {staging_bulk(4), direct_bulk()};
    void *memory = gpu_memory(LAPS);
    for (size_t i = 0; i < COUNT(bulks); i++) {
        round_trip(bulks[i], NULL, memory, LAPS);
        round_trip(bulks[i], CU_STREAM_PER_THREAD, memory, LAPS);
    }
}

static void unregister(void *data)
{
    CUDA_OK(cuMemHostUnregister, data);
}

/* The driver's copy of pinned memory returns before it has read it. */
TEST_ONCE_ON("cuda", memory_that_is_pinned_after_all_is_not_staged_and_is_reusable_at_once)
{
    const size_t size = 4 * MIB;
    const size_t pinned_sizes[] = {size, size / 2};
    zcb_bulk *bulk = staging_bulk(2);
    void *memory = gpu_memory(size);
    for (size_t i = 0; i < COUNT(pinned_sizes); i++) {
        uint8_t *data = pages(size);
        uint8_t *wanted = copy_of(data, size);
        CUDA_OK(cuMemHostRegister, data, pinned_sizes[i], 0);
        defer(unregister, data);
        OK(upload(bulk, rig.queue, memory, 0, data, size));
        memset(data, 0, size);
        OK(download(bulk, rig.queue, data, memory, 0, size));
        check_bytes(data, wanted, size, "the download", 0);
    }
    CHECK(bulk_info(bulk).staged_bytes == 0);
}

TEST_ONCE_ON("cuda", addresses_that_are_not_the_gpus_are_refused)
{
    require_staging();
    zcb_bulk *bulk = staging_bulk(2);
    uint8_t *data = pages(LAPS);
    REFUSED(ZCB_ERR_INVALID, "overflows", zcb_cuda_upload(bulk, rig.queue, UINT64_MAX, data, 2));
    REFUSED(ZCB_ERR_DRIVER, "INVALID_VALUE", zcb_cuda_upload(bulk, rig.queue, 4096, data, LAPS));
    round_trip(bulk, rig.queue, gpu_memory(LAPS), LAPS);
}

TEST_ONCE_ON("cuda", the_staging_is_pinned_once_and_given_back)
{
    require_staging();
    if (!fail_nth("cuMemHostRegister", 0))
        skip_because("only a stand-in driver counts its calls");
    size_t before = DRIVER(standin_cuda_live)(STANDIN_CUDA_REGISTRATION);
    size_t calls = DRIVER(standin_cuda_calls)("cuMemHostRegister");
    size_t allocations = DRIVER(standin_cuda_calls)("cuMemHostAlloc");
    zcb_bulk *bulk = staging_bulk(8);
    round_trip(bulk, rig.queue, gpu_memory(10 * LAPS), 10 * LAPS);
    assert_int_equal(DRIVER(standin_cuda_calls)("cuMemHostRegister"), calls + 1);
    assert_int_equal(DRIVER(standin_cuda_calls)("cuMemHostAlloc"), allocations);
    destroy_bulk(bulk);
    assert_int_equal(DRIVER(standin_cuda_live)(STANDIN_CUDA_REGISTRATION), before);
}
