/* How the tests drive OpenCL, and what only OpenCL has. */
#include "fixture.h"
#include "tests/common/native_opencl.h"
#include "tests/standin/opencl/standin_opencl.h"

static zcb_status upload(zcb_bulk *bulk, void *queue, void *to, size_t offset, const void *from,
                         size_t size)
{
    return zcb_opencl_upload(bulk, queue, to, offset, from, size);
}

static zcb_status download(zcb_bulk *bulk, void *queue, void *to, void *from, size_t offset,
                           size_t size)
{
    return zcb_opencl_download(bulk, queue, to, from, offset, size);
}

static void copy_on_gpu(void *queue, void *to, void *from, size_t size)
{
    DRIVER_OK(clEnqueueCopyBuffer, queue, from, to, 0, 0, size, 0, NULL, NULL);
}

static bool fail_nth(const char *call, unsigned nth)
{
    if (!rig.native->fail_next(call, 0))
        return false;
    typedef standin_opencl_fail_fn look_up_call(cl_platform_id, const char *);
    cl_platform_id platform = NULL;
    DRIVER_OK(clGetDeviceInfo, zcb_opencl_device_id(rig.device), CL_DEVICE_PLATFORM,
              sizeof(cl_platform_id), &platform, NULL);
    look_up_call *look_up =
        (look_up_call *)driver_function("clGetExtensionFunctionAddressForPlatform");
    return look_up(platform, STANDIN_OPENCL_FAIL)(call, nth, CL_OUT_OF_HOST_MEMORY);
}

const bulk_api bulk_opencl = {
    .upload = upload,
    .download = download,
    .copy_on_gpu = copy_on_gpu,
    .fail_nth = fail_nth,
    .pinning_call = "clCreateBuffer",
    .calls_of_a_copy = (const char *const[]){"clEnqueueWriteBuffer", "clEnqueueReadBuffer",
                                             "clFlush", "clGetEventInfo", "clWaitForEvents", NULL},
};

static void *out_of_order_queue(void)
{
    if (!has_out_of_order_queues())
        skip_because("the device has no out-of-order queues");
    void *queue = queue_with(rig.context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    defer(rig.native->queue_destroy, queue);
    return queue;
}

TEST_ONCE_ON("opencl", an_out_of_order_queue_keeps_each_copy_in_its_place)
{
    void *memory = gpu_memory(LAPS);
    void *before = gpu_memory(LAPS);
    void *after = gpu_memory(LAPS);
    void *queue = out_of_order_queue();
    zcb_bulk *bulks[] = {staging_bulk(4), direct_bulk()};
    for (size_t i = 0; i < COUNT(bulks); i++) {
        uint8_t *old = pages(LAPS);
        uint8_t *new = pages(LAPS);
        uint8_t *got = pages(LAPS);
        OK(upload(bulks[i], queue, memory, 0, old, LAPS));
        copy_on_gpu(queue, before, memory, LAPS);
        OK(upload(bulks[i], queue, memory, 0, new, LAPS));
        copy_on_gpu(queue, after, memory, LAPS);
        OK(download(bulks[i], queue, got, after, 0, LAPS));
        check_bytes(got, new, LAPS, "what later work saw", 0);
        OK(download(bulks[i], queue, got, before, 0, LAPS));
        check_bytes(got, old, LAPS, "what earlier work saw", 0);
    }
}

TEST_ONCE_ON("opencl", bad_handles_and_offsets_are_named)
{
    zcb_bulk *bulk = staging_bulk(2);
    void *memory = gpu_memory(CHUNK);
    uint8_t *data = pages(CHUNK);
    cl_mem foreign =
        DRIVER(clCreateBuffer)(foreign_context(), CL_MEM_READ_WRITE, CHUNK, NULL, NULL);
    CHECK(foreign);
    defer(rig.native->memory_destroy, foreign);
    REFUSED(ZCB_ERR_INVALID, "queue is NULL", upload(bulk, NULL, memory, 0, data, CHUNK));
    REFUSED(ZCB_ERR_INVALID, "past the end", upload(bulk, rig.queue, memory, SIZE_MAX, data, 2));
    REFUSED(ZCB_ERR_WRONG_DEVICE, "cl_mem", upload(bulk, rig.queue, foreign, 0, data, CHUNK));
}
