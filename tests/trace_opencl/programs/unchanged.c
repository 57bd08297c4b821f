/* Prints what a program can observe of its queues and events, to compare with and without the
 * tracer, and does what would deadlock a tracer that waits. */
#include <malloc.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "tests/trace_opencl/programs/rig.h"

/* A deadlock ends the program. */
#define PATIENCE_SECONDS 30

static unsigned char host[64];

static void show_profiling(cl_event event)
{
    cl_ulong time;
    printf("profiling %d\n",
           clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
}

static void show_queue(cl_command_queue shown, cl_mem buffer)
{
    REQUIRE(shown);
    cl_command_queue_properties bits;
    cl_queue_properties list[8] = {0};
    size_t size = 0;
    CL(clGetCommandQueueInfo(shown, CL_QUEUE_PROPERTIES, sizeof bits, &bits, NULL));
    cl_int code = clGetCommandQueueInfo(shown, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size);
    printf("bits %d, list %d of %zu: %d %d\n", (int)bits, code, size, (int)list[0], (int)list[1]);

    cl_event event;
    CL(clEnqueueWriteBuffer(shown, buffer, CL_FALSE, 0, sizeof host, host, 0, NULL, &event));
    CL(clFinish(shown));
    show_profiling(event);
    CL(clReleaseCommandQueue(shown));
    show_profiling(event);
    CL(clReleaseEvent(event));
}

static void show_queues(cl_mem buffer)
{
    const cl_queue_properties lists[][3] = {
        {0}, {CL_QUEUE_PROPERTIES, 0}, {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE}};
    show_queue(clCreateCommandQueue(context, device, 0, NULL), buffer);
    show_queue(clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL), buffer);
    show_queue(clCreateCommandQueueWithProperties(context, device, NULL, NULL), buffer);
    for (size_t i = 0; i < 3; i++)
        show_queue(clCreateCommandQueueWithProperties(context, device, lists[i], NULL), buffer);
}

/* While a user event holds the command back, its count of references is steady. */
static void show_references(cl_mem buffer)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_event event;
    cl_uint references;
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof host, host, 1, &gate, &event));
    CL(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL));
    printf("references %u\n", references);
    /* A refusal must not wait for the gate. */
    printf("refusal %d\n",
           clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1, 64, host, 1, &gate, NULL));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFinish(queue));
    CL(clReleaseEvent(event));
    CL(clReleaseEvent(gate));
}

/* Not for every driver: some finish the whole queue at each blocking call. */
static void overtake(void)
{
    alarm(PATIENCE_SECONDS);
    cl_mem buffer = new_buffer(0, sizeof host, NULL);
    cl_command_queue loose =
        clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_mem other = new_buffer(0, sizeof host, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    CL(clEnqueueWriteBuffer(loose, buffer, CL_FALSE, 0, sizeof host, host, 1, &gate, NULL));
    CL(clEnqueueWriteBuffer(loose, other, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFinish(loose));
    CL(clReleaseEvent(gate));
    CL(clReleaseMemObject(buffer));
    CL(clReleaseMemObject(other));
    CL(clReleaseCommandQueue(loose));
}

static atomic_bool is_destroyed;

static void note_destruction(cl_mem buffer, void *unused)
{
    (void)buffer;
    (void)unused;
    is_destroyed = true;
}

static void release_when_done(cl_event event, cl_int status, void *buffer)
{
    (void)event;
    (void)status;
    CL(clReleaseMemObject(buffer));
}

/* No call of the program's follows the transfer, so nothing may depend on one. */
static void release_from_callback(void)
{
    cl_mem buffer = new_buffer(0, sizeof host, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_event event;
    CL(clSetMemObjectDestructorCallback(buffer, note_destruction, NULL));
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof host, host, 1, &gate, &event));
    CL(clSetEventCallback(event, CL_COMPLETE, release_when_done, buffer));
    CL(clReleaseEvent(event));
    CL(clFlush(queue));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clReleaseEvent(gate));
    while (!is_destroyed)
        sched_yield();
}

static void observant(void)
{
    alarm(PATIENCE_SECONDS);
    cl_mem buffer = new_buffer(0, sizeof host, NULL);
    show_queues(buffer);
    show_references(buffer);
    release_from_callback();
    CL(clReleaseMemObject(buffer));
}

/* Asks the driver itself, past the tracer. */
static void really_profiled(void)
{
    const cl_icd_dispatch *driver = *(const cl_icd_dispatch *const *)(void *)queue;
    cl_command_queue_properties bits;
    CL(driver->clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof bits, &bits, NULL));
    puts(bits & CL_QUEUE_PROFILING_ENABLE ? "profiled" : "plain");
}

static size_t heap_after(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
        cl_mem buffer = new_buffer(CL_MEM_ALLOC_HOST_PTR, sizeof host, NULL);
        cl_kernel clone = clCloneKernel(add_four(), NULL);
        CL(clSetKernelArg(clone, 0, sizeof(cl_mem), &buffer));
        CL(clEnqueueWriteBuffer(own, buffer, CL_FALSE, 0, sizeof host, host, NO_EVENTS));
        CL(clFinish(own));
        unmap(buffer, map(buffer, CL_MAP_WRITE, 0, sizeof host));
        clSVMFree(context, clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0));
        CL(clReleaseKernel(clone));
        CL(clReleaseMemObject(buffer));
        CL(clReleaseCommandQueue(own));
    }
    CL(clFinish(queue));
    return mallinfo2().uordblks;
}

static void long_run(void)
{
    size_t before = heap_after(500);
    REQUIRE(heap_after(4000) < before + (size_t)4000 * 48);
}

const scene unchanged_scenes[] = {
    {"observant", observant},
    {"overtake", overtake},
    {"really-profiled", really_profiled},
    {"long-run", long_run},
    {0},
};
