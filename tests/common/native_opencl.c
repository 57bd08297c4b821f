#include "native_opencl.h"

#include "harness.h"
#include "rig.h"
#include "tests/standin/opencl/standin_opencl.h"

#define CREATE(variable, name, ...)                                                                \
    cl_int result = CL_SUCCESS;                                                                    \
    void *variable = DRIVER(name)(__VA_ARGS__, &result);                                           \
    check_driver(result, #name, __FILE__, __LINE__)

static cl_event held_by;

static void *context_of(zcb_device *device)
{
    return zcb_opencl_context(device);
}

static zcb_status adopt(void *context, const zcb_options *options, zcb_device **device)
{
    return zcb_opencl_adopt(context, zcb_opencl_device_id(rig.device), options, device);
}

static void *context_create(void)
{
    cl_device_id id = zcb_opencl_device_id(rig.device);
    CREATE(context, clCreateContext, NULL, 1, &id, NULL, NULL);
    return context;
}

static void context_destroy(void *context)
{
    DRIVER_OK(clReleaseContext, context);
}

cl_command_queue queue_with(cl_context context, cl_command_queue_properties properties)
{
    CREATE(queue, clCreateCommandQueue, context, zcb_opencl_device_id(rig.device), properties);
    return queue;
}

bool has_out_of_order_queues(void)
{
    cl_command_queue_properties offered = 0;
    DRIVER_OK(clGetDeviceInfo, zcb_opencl_device_id(rig.device), CL_DEVICE_QUEUE_PROPERTIES,
              sizeof offered, &offered, NULL);
    return offered & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static void *queue_create(void *context)
{
    return queue_with(context, 0);
}

/* rusticl 22's clFinish does not wait for commands that were flushed before it. */
static void finish(void *queue)
{
    cl_event marker = NULL;
    DRIVER_OK(clEnqueueMarker, queue, &marker);
    DRIVER_OK(clFinish, queue);
    DRIVER_OK(clReleaseEvent, marker);
}

static void queue_destroy(void *queue)
{
    finish(queue);
    DRIVER_OK(clReleaseCommandQueue, queue);
}

static void *memory_create(size_t size)
{
    CREATE(memory, clCreateBuffer, rig.context, CL_MEM_READ_WRITE, size, NULL);
    return memory;
}

static void memory_read(void *queue, void *memory, void *to, size_t size)
{
    DRIVER_OK(clEnqueueReadBuffer, queue, memory, CL_TRUE, 0, size, to, 0, NULL, NULL);
}

static void memory_destroy(void *memory)
{
    DRIVER_OK(clReleaseMemObject, memory);
}

static size_t largest_allocation(void)
{
    cl_ulong size = 0;
    DRIVER_OK(clGetDeviceInfo, zcb_opencl_device_id(rig.device), CL_DEVICE_MAX_MEM_ALLOC_SIZE,
              sizeof size, &size, NULL);
    return size;
}

cl_event user_event(void)
{
    CREATE(event, clCreateUserEvent, rig.context);
    return event;
}

static bool is_version_1_1(void)
{
    char version[256];
    DRIVER_OK(clGetDeviceInfo, zcb_opencl_device_id(rig.device), CL_DEVICE_VERSION, sizeof version,
              version, NULL);
    return mentions(version, "OpenCL 1.1");
}

static void hold(void *queue)
{
    typedef cl_int barrier_call(cl_command_queue, cl_uint, const cl_event *, cl_event *);
    held_by = user_event();
    if (is_version_1_1()) {
        DRIVER_OK(clEnqueueWaitForEvents, queue, 1, &held_by);
        return;
    }
    barrier_call *barrier = (barrier_call *)driver_function("clEnqueueBarrierWithWaitList");
    CHECK(barrier(queue, 1, &held_by, NULL) == CL_SUCCESS);
}

static void let_go(void)
{
    DRIVER_OK(clSetUserEventStatus, held_by, CL_COMPLETE);
    DRIVER_OK(clReleaseEvent, held_by);
}

static zcb_status end_at_event(void *queue, zcb_use *uses, size_t count)
{
    cl_event event = NULL;
    DRIVER_OK(clEnqueueMarker, queue, &event);
    DRIVER_OK(clFlush, queue);
    zcb_status status = zcb_opencl_end_at(event, uses, count);
    DRIVER_OK(clReleaseEvent, event);
    return status;
}

static uint64_t handle_of(const zcb_buffer *buffer)
{
    cl_mem handle = zcb_opencl_mem(buffer);
    return handle ? (uintptr_t)handle : (uintptr_t)zcb_opencl_address(buffer);
}

static zcb_function stand_in_function(const char *name)
{
    typedef zcb_function look_up_call(cl_platform_id, const char *);
    if (is_version_1_1())
        return NULL;
    cl_platform_id platform = NULL;
    DRIVER_OK(clGetDeviceInfo, zcb_opencl_device_id(rig.device), CL_DEVICE_PLATFORM,
              sizeof(cl_platform_id), &platform, NULL);
    look_up_call *look_up =
        (look_up_call *)driver_function("clGetExtensionFunctionAddressForPlatform");
    return look_up(platform, name);
}

long long stand_in_count(const char *name)
{
    zcb_function count = stand_in_function(STANDIN_OPENCL_COUNT);
    long long value = count ? ((standin_opencl_count_fn)count)(name) : -1;
    CHECK(value >= 0);
    return value;
}

static size_t take_violations(void)
{
    zcb_function take = stand_in_function(STANDIN_OPENCL_TAKE_VIOLATIONS);
    return take ? ((standin_opencl_take_violations_fn)take)(NULL, 0) : 0;
}

static bool fail_next(const char *call, int error)
{
    standin_opencl_fail_fn inject = (standin_opencl_fail_fn)stand_in_function(STANDIN_OPENCL_FAIL);
    if (inject)
        CHECK(inject(call, error ? 1 : 0, error ? error : CL_OUT_OF_RESOURCES));
    return inject != NULL;
}

const native_api native_opencl = {
    .context_of = context_of,
    .adopt = adopt,
    .context_create = context_create,
    .context_destroy = context_destroy,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .finish = finish,
    .memory_create = memory_create,
    .memory_read = memory_read,
    .memory_destroy = memory_destroy,
    .largest_allocation = largest_allocation,
    .hold = hold,
    .let_go = let_go,
    .end_at_event = end_at_event,
    .handle_of = handle_of,
    .fail_next = fail_next,
    .take_violations = take_violations,
};
