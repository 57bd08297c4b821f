/* What only OpenCL has: user events, out-of-order queues and counted handles. */
#include "suite.h"

#include "tests/common/descriptors.h"
#include "tests/common/native_opencl.h"

#ifdef ZCB_HAVE_CUDA
#include <zcbuf/cuda.h>
#endif

static void release_event(void *event)
{
    DRIVER_OK(clReleaseEvent, event);
}

static cl_event end_at_user_event(zcb_buffer *buffer)
{
    cl_event event = user_event();
    defer(release_event, event);
    zcb_use use = ZCB_USE(buffer, ZCB_WRITE);
    OK(gpu_begin(rig.queue, &use, 1));
    gpu_work(rig.queue, &use);
    rig.native->finish(rig.queue);
    OK(zcb_opencl_end_at(event, &use, 1));
    return event;
}

TEST_EACH_ON("opencl", an_access_lasts_until_its_user_event)
{
    zcb_buffer *buffer = FILLED(.size = SMALL, .flow = ZCB_TO_CPU);
    cl_event event = end_at_user_event(buffer);
    zcb_use use = ZCB_USE(buffer, ZCB_READ);
    CHECK(!is_ready(use));
    EXPECT(ZCB_TIMEOUT, zcb_cpu_begin_within(&use, MILLISECOND));
    DRIVER_OK(clSetUserEventStatus, event, CL_COMPLETE);
    ON_CPU(buffer, ZCB_READ);
}

TEST_EACH_ON("opencl", a_failed_event_spoils_only_its_own_buffer)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    zcb_buffer *other = FILLED(.size = SMALL);
    DRIVER_OK(clSetUserEventStatus, end_at_user_event(buffer), CL_OUT_OF_RESOURCES);

    zcb_use use = ZCB_USE(buffer, ZCB_READ);
    REFUSED(ZCB_ERR_DRIVER, "CL_OUT_OF_RESOURCES", zcb_cpu_begin(&use));
    assert_int_equal(zcb_driver_error(), CL_OUT_OF_RESOURCES);
    use.access = ZCB_OVERWRITE;
    EXPECT(ZCB_ERR_DRIVER, zcb_cpu_begin_within(&use, ZCB_POLL));
    EXPECT(ZCB_ERR_DRIVER, zcb_outside_begin(&use, ZCB_FOREVER));
    EXPECT(ZCB_ERR_DRIVER, gpu_begin(rig.queue, &use, 1));
    release(buffer);

    OK(zcb_collect(rig.device, ZCB_FOREVER));
    transfer(rig.queue, other, buffer = ALLOC(.size = SMALL));
    ON_CPU(buffer, ZCB_READ);
}

static zcb_status release_and_trim(void *buffer)
{
    OK(zcb_release(buffer));
    return zcb_trim(rig.device, 0);
}

/* The extra reference stands for the one that the driver's own thread drops late. */
TEST_ONCE_ON("opencl", wrapped_pages_come_back_only_once_nvidias_driver_has_let_go)
{
    if (!runtime_is("nvidia") && !runtime_is("opencl-discrete"))
        skip_because("only NVIDIA's driver knows pinned pages by their address");
    zcb_buffer *buffer = NULL;
    OK(zcb_wrap(rig.device, pages(page_size()),
                ZCB_DESC(.size = page_size(), .method = "opencl.use_host_ptr"), &buffer));
    cl_mem handle = zcb_opencl_mem(buffer);
    DRIVER_OK(clRetainMemObject, handle);
    test_thread *releasing = start_blocked(release_and_trim, buffer);
    DRIVER_OK(clReleaseMemObject, handle);
    OK(join_thread(releasing));
}

TEST_EACH_ON("opencl", failed_work_is_reported_when_wrapped_memory_is_released)
{
    zcb_buffer *buffer = WRAP(pages(page_size()), .size = page_size());
    DRIVER_OK(clSetUserEventStatus, end_at_user_event(buffer), CL_OUT_OF_RESOURCES);
    disown(buffer);
    REFUSED(ZCB_ERR_DRIVER, "last writes", zcb_release(buffer));

    static atomic_int releases;
    buffer = WRAP(pages(page_size()), .size = page_size(), .on_release = count_release,
                  .context = &releases);
    cl_event event = end_at_user_event(buffer);
    release(buffer);
    DRIVER_OK(clSetUserEventStatus, event, CL_OUT_OF_RESOURCES);
    REFUSED(ZCB_ERR_DRIVER, "last writes", zcb_collect(rig.device, ZCB_FOREVER));
    OK(zcb_collect(rig.device, ZCB_FOREVER));
}

static void close_queue(void *queue)
{
    witness_close(queue);
    rig.native->queue_destroy(queue);
}

static cl_command_queue out_of_order_queue(void)
{
    if (!has_out_of_order_queues())
        skip_because("the device has no out-of-order queues");
    cl_command_queue queue = queue_with(rig.context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    witness_open(queue);
    defer(close_queue, queue);
    return queue;
}

TEST_EACH_ON("opencl", brackets_order_the_work_on_an_out_of_order_queue)
{
    cl_command_queue queue = out_of_order_queue();
    zcb_buffer *input = ALLOC(.size = SMALL);
    zcb_buffer *output = ALLOC(.size = SMALL, .flow = ZCB_TO_CPU);
    for (int frame = 0; frame < FRAMES; frame++) {
        ON_CPU(input, ZCB_OVERWRITE);
        ON_QUEUE(queue, input, ZCB_WRITE);
        transfer(queue, input, output);
        ON_QUEUE(queue, input, ZCB_OVERWRITE);
        ON_QUEUE(queue, output, ZCB_WRITE);
        ON_CPU(output, ZCB_READ);
    }
}

TEST_ONCE_ON("opencl", a_dma_buf_is_handed_over_in_order_on_an_out_of_order_queue)
{
    cl_command_queue queue = out_of_order_queue();
    producer camera = new_dma_buf(SMALL);
    zcb_buffer *buffer = WRAP_FD(camera, 0, .size = SMALL);
    for (int frame = 0; frame < FRAMES; frame++) {
        produce(camera, buffer);
        ON_QUEUE(queue, buffer, ZCB_WRITE);
        ON_CPU(buffer, ZCB_READ);
    }
}

TEST_EACH_ON("opencl", an_out_of_order_queue_does_not_overtake_a_held_command)
{
    require_gate();
    cl_command_queue queue = out_of_order_queue();
    zcb_buffer *buffer = FILLED(.size = SMALL);
    if (!zcb_opencl_mem(buffer) || mentions(info_of(buffer).method, "arm_import"))
        skip_because("clEnqueueCopyBuffer need not take the memory of %s", info_of(buffer).method);
    zcb_buffer *sign = ALLOC(.size = SMALL);
    cl_event event = user_event();
    defer(release_event, event);

    /* Only the copy waits for the event, so nothing but zcbuf holds the next kernel back. */
    zcb_use use = ZCB_USE(buffer, ZCB_WRITE);
    OK(gpu_begin(queue, &use, 1));
    DRIVER_OK(clEnqueueCopyBuffer, queue, use.handle, use.handle, 0, 256, 256, 1, &event, NULL);
    memcpy(model_of(buffer) + 256, model_of(buffer), 256);
    OK(gpu_end(queue, &use, 1));
    transfer(queue, buffer, sign);
    EXPECT(ZCB_TIMEOUT, zcb_cpu_begin_within(&ZCB_USE(sign, ZCB_READ), 5 * (uint64_t)MILLISECOND));
    DRIVER_OK(clSetUserEventStatus, event, CL_COMPLETE);
    ON_CPU(sign, ZCB_READ);
}

TEST_EACH_ON("opencl", the_handle_is_a_whole_buffer_of_the_devices_context)
{
    zcb_buffer *buffer = ALLOC(.size = 100);
    if (is_by_address(info_of(buffer).method))
        skip_because("%s has no cl_mem", configured.name);
    cl_mem memory = zcb_opencl_mem(buffer);
    cl_context context = NULL;
    size_t size = 0;
    DRIVER_OK(clGetMemObjectInfo, memory, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    DRIVER_OK(clGetMemObjectInfo, memory, CL_MEM_SIZE, sizeof size, &size, NULL);
    CHECK(context == rig.context && size >= 100);
}

TEST_ONCE_ON("opencl", an_adopted_context_is_retained)
{
    cl_context context = rig.native->context_create();
    zcb_device *device = NULL;
    OK(zcb_opencl_adopt(context, NULL, NULL, &device));
    defer(close_device, device);
    rig.native->context_destroy(context);
    CHECK(zcb_opencl_device_id(device) == zcb_opencl_device_id(rig.device));
    ON_CPU(filled(alloc_on(device, ZCB_DESC(.size = SMALL))), ZCB_READ);
}

TEST_ONCE_ON("opencl", null_and_foreign_opencl_handles_are_refused)
{
    zcb_device *device = NULL;
    zcb_use use = ZCB_USE(FILLED(.size = SMALL), ZCB_WRITE);
    REFUSED(ZCB_ERR_INVALID, "context", zcb_opencl_adopt(NULL, NULL, NULL, &device));
    REFUSED(ZCB_ERR_INVALID, "queue", zcb_opencl_begin(NULL, &use, 1));
    REFUSED(ZCB_ERR_INVALID, "queue", zcb_opencl_release_after(NULL, use.buffer));

    cl_event foreign = DRIVER(clCreateUserEvent)(foreign_context(), NULL);
    DRIVER_OK(clSetUserEventStatus, foreign, CL_COMPLETE);
    defer(release_event, foreign);
    OK(zcb_opencl_begin(rig.queue, &use, 1));
    gpu_work(rig.queue, &use);
    REFUSED(ZCB_ERR_INVALID, "event", zcb_opencl_end_at(NULL, &use, 1));
    REFUSED(ZCB_ERR_WRONG_DEVICE, "event", zcb_opencl_end_at(foreign, &use, 1));
    OK(zcb_opencl_end(rig.queue, &use, 1));
    ON_CPU(use.buffer, ZCB_READ);
}

#ifdef ZCB_HAVE_CUDA
TEST_ONCE_ON("opencl", cuda_calls_refuse_an_opencl_buffer)
{
    zcb_buffer *buffer = ALLOC(.size = SMALL);
    CHECK(!zcb_cuda_context(rig.device) && !zcb_cuda_address(buffer));
    REFUSED(ZCB_ERR_WRONG_DEVICE, "opencl", zcb_cuda_begin(NULL, &ZCB_USE(buffer, ZCB_READ), 1));
    REFUSED(ZCB_ERR_WRONG_DEVICE, "opencl", zcb_cuda_release_after(NULL, buffer));
}
#endif
