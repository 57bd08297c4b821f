/* The two extensions that import a dma-buf: Arm's, and Khronos's external memory. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "backends/opencl/backend.h"
#include "core/error.h"
#include "core/fence.h"
#include "util/numbers.h"

enum {
    IMPORT_TYPE_DMA_BUF_ARM = 0x40B4,
    DEVICE_IMPORT_HANDLE_TYPES_KHR = 0x204F,
    HANDLE_DMA_BUF_KHR = 0x2067
};

static cl_mem_flags flags_for(const zcb_memory *memory)
{
    return memory->read_only ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
}

/* Not ZCB_ERR_NO_MEMORY even for -6, which drivers give for whatever their kernel side refuses. */
static zcb_status check_import(const char *call, const zcb_memory *memory, cl_int code)
{
    if (memory->handle)
        return ZCB_OK;
    return ZCB_FAIL_DRIVER(ZCB_ERR_DRIVER, code, "%s failed with %s (%d): %s", call,
                           zcb_opencl_code_name(code), code,
                           code == CL_INVALID_PROPERTY ? "the driver does not know the dma-buf type"
                                                       : "the driver refuses this dma-buf");
}

/* The key for consistency with the host is left out. Drivers that know it then leave the CPU's
 * caches to the core; older ones would refuse it, and clean the caches once more themselves. */
static zcb_status arm_import(zcb_device *device, zcb_memory *memory)
{
    static const intptr_t type[] = {ZCB_IMPORT_TYPE_ARM, IMPORT_TYPE_DMA_BUF_ARM, 0};
    const zcb_opencl *opencl = zcb_opencl_of(device);
    cl_int code = CL_SUCCESS;
    memory->handle = opencl->arm.import(opencl->context, flags_for(memory), type, &memory->fd,
                                        memory->size, &code);
    return check_import("clImportMemoryARM", memory, code);
}

static void arm_destroy(zcb_device *device, zcb_memory *memory)
{
    (void)device;
    zcb_cl.clReleaseMemObject(memory->handle);
}

static zcb_status external_import(zcb_device *device, zcb_memory *memory)
{
    const zcb_opencl *opencl = zcb_opencl_of(device);
    int duplicate = fcntl(memory->fd, F_DUPFD_CLOEXEC, 0);
    if (duplicate < 0)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot duplicate the descriptor: %s", strerror(errno));
    const cl_ulong handle[] = {HANDLE_DMA_BUF_KHR, (cl_ulong)duplicate, 0};
    cl_int code = CL_SUCCESS;
    memory->handle = opencl->external.create(opencl->context, handle, flags_for(memory),
                                             memory->size, NULL, &code);
    /* Success alone makes it the driver's. */
    if (!memory->handle)
        close(duplicate);
    memory->view = ZCB_VIEW_CPU_WRITE;
    return check_import("clCreateBufferWithProperties", memory, code);
}

static zcb_status hand_over(zcb_queue *queue, const zcb_memory *memory, const char *name,
                            zcb_hand_over_external *call)
{
    cl_mem buffer = memory->handle;
    cl_event event = NULL;
    cl_int code = call(queue->native, 1, &buffer, 0, NULL, &event);
    return zcb_opencl_queued(queue, name, code, event);
}

#define ACQUIRE "clEnqueueAcquireExternalMemObjectsKHR"
#define RELEASE "clEnqueueReleaseExternalMemObjectsKHR"

static zcb_status acquire(zcb_queue *queue, zcb_memory *memory)
{
    return hand_over(queue, memory, ACQUIRE, zcb_opencl_of(queue->device)->external.acquire);
}

static zcb_status release(zcb_queue *queue, zcb_memory *memory, bool writable)
{
    (void)writable;
    return hand_over(queue, memory, RELEASE, zcb_opencl_of(queue->device)->external.release);
}

/* A driver need not even bind memory that was never acquired. */
static zcb_status acquire_for_proof(zcb_queue *queue, zcb_memory *memory)
{
    ZCB_TRY(acquire(queue, memory));
    memory->view = ZCB_VIEW_GPU;
    return ZCB_OK;
}

static zcb_status release_for_good(zcb_queue *queue, zcb_memory *memory)
{
    return release(queue, memory, true);
}

static void external_destroy(zcb_device *device, zcb_memory *memory)
{
    zcb_queue queue = device->own_queue;
    if (memory->view == ZCB_VIEW_GPU && zcb_opencl_last_hand_over(release_for_good, &queue, memory))
        zcb_queue_wait(&queue, NULL);
    zcb_cl.clReleaseMemObject(memory->handle);
}

/* No hand-overs: before version 1.1.0 an import may be given to kernels and to nothing else. */
static const zcb_method arm_row = {
    .name = "opencl.arm_dma_buf",
    .traits = ZCB_TRAIT_DMA_BUF,
    .import = arm_import,
    .destroy = arm_destroy,
};

/* While OpenCL has the memory, the CPU may not even read it through its mapping. */
static const zcb_method external_row = {
    .name = "opencl.external_dma_buf",
    .traits = ZCB_TRAIT_DMA_BUF | ZCB_TRAIT_ONE_SIDE,
    .import = external_import,
    .destroy = external_destroy,
    .to_cpu = release,
    .to_gpu = acquire,
    .expose = acquire_for_proof,
};

/* The strings will not do: Intel lists only the base extension. Nor will a trial alone: a driver
 * that skips properties it does not know would answer with blank memory. */
static bool reports_dma_buf_handles(const zcb_opencl *opencl)
{
    cl_uint types[64] = {0};
    if (opencl->version < 30 || zcb_cl.clGetDeviceInfo(opencl->id, DEVICE_IMPORT_HANDLE_TYPES_KHR,
                                                       sizeof types, types, NULL) != CL_SUCCESS)
        return false;
    for (size_t i = 0; i < ZCB_COUNT(types); i++) {
        if (types[i] == HANDLE_DMA_BUF_KHR)
            return true;
    }
    return false;
}

/* What is missing, or NULL. */
static const char *find_external_calls(zcb_opencl *opencl)
{
    if (!reports_dma_buf_handles(opencl))
        return "the device does not report dma-buf as a type of external memory";
    zcb_opencl_external *calls = &opencl->external;
    calls->create = (__typeof__(calls->create))zcb_opencl_function("clCreateBufferWithProperties");
    calls->acquire = (zcb_hand_over_external *)zcb_opencl_extension_function(opencl, ACQUIRE);
    calls->release = (zcb_hand_over_external *)zcb_opencl_extension_function(opencl, RELEASE);
    if (!calls->create)
        return "the OpenCL loader is older than 3.0, and lacks clCreateBufferWithProperties";
    return calls->acquire && calls->release
               ? NULL
               : "the driver lacks the calls that acquire and release external memory";
}

/* Arm's comes first, since it queues nothing for a frame. Its strings mislead both ways, so
 * wherever the function is there, a trial import decides. */
void zcb_opencl_offer_dma_buf(zcb_device *device)
{
    zcb_opencl *opencl = zcb_opencl_of(device);
    zcb_device_offer(device, &arm_row)->missing =
        opencl->arm.import ? NULL : "the driver lacks clImportMemoryARM";
    zcb_device_offer(device, &external_row)->missing = find_external_calls(opencl);
}
