/* The ways to get a cl_mem that the CPU can reach, and the parts of a mirror. */
#include "backends/opencl/backend.h"
#include "core/error.h"
#include "core/fence.h"
#include "core/scratch_notice.h"

enum {
    MEM_LOCATION_HOST_NV = 1
};

static zcb_status create(zcb_device *device, zcb_memory *memory, cl_mem_flags flags, void *host)
{
    cl_int code;
    flags |= memory->read_only ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    memory->handle =
        zcb_cl.clCreateBuffer(zcb_opencl_of(device)->context, flags, memory->size, host, &code);
    return zcb_opencl_check("clCreateBuffer", code);
}

/* memory->state is the address of the current mapping. */
static zcb_status map(zcb_queue *queue, zcb_memory *memory, bool writable)
{
    cl_map_flags flags = writable ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
    cl_int code;
    memory->state = zcb_cl.clEnqueueMapBuffer(queue->native, memory->handle, CL_FALSE, flags, 0,
                                              memory->size, 0, NULL, NULL, &code);
    /* A map's own event is no fence: with nothing to copy, NVIDIA's driver completes it while the
     * kernels before it still run. */
    return zcb_opencl_queued(queue, "clEnqueueMapBuffer", code, NULL);
}

static zcb_status unmap(zcb_queue *queue, zcb_memory *memory)
{
    cl_event event = NULL;
    cl_int code = zcb_cl.clEnqueueUnmapMemObject(queue->native, memory->handle, memory->state, 0,
                                                 NULL, &event);
    if (code == CL_SUCCESS)
        memory->state = NULL;
    return zcb_opencl_queued(queue, "clEnqueueUnmapMemObject", code, event);
}

static zcb_status map_anywhere(zcb_queue *queue, zcb_memory *memory, bool writable)
{
    ZCB_TRY(map(queue, memory, writable));
    memory->cpu = memory->state;
    return ZCB_OK;
}

static zcb_status unmap_for_good(zcb_queue *queue, zcb_memory *memory)
{
    ZCB_TRY(unmap(queue, memory));
    memory->cpu = NULL;
    return ZCB_OK;
}

static void unmap_for_release(zcb_device *device, zcb_memory *memory)
{
    zcb_queue queue = device->own_queue;
    if (memory->state && zcb_opencl_last_hand_over(unmap, &queue, memory))
        zcb_queue_wait(&queue, NULL);
}

static void destroy(zcb_device *device, zcb_memory *memory)
{
    unmap_for_release(device, memory);
    zcb_cl.clReleaseMemObject(memory->handle);
}

static void destroy_import(zcb_device *device, zcb_memory *memory)
{
    unmap_for_release(device, memory);
    zcb_opencl_release_host_ptr(device, memory->handle);
}

/* Maps a new cl_mem, and destroys it if that fails. Drivers allocate lazily, so this is also when
 * the pages come to exist. */
static zcb_status start_mapped(zcb_device *device, zcb_memory *memory,
                               void (*undo)(zcb_device *, zcb_memory *))
{
    zcb_queue queue = device->own_queue;
    zcb_status status = map_anywhere(&queue, memory, true);
    if (status == ZCB_OK)
        status = zcb_queue_wait(&queue, NULL);
    if (status != ZCB_OK) {
        undo(device, memory);
        return status;
    }
    memory->view = ZCB_VIEW_CPU_WRITE;
    zcb_prefault(memory->cpu, memory->size, true);
    return ZCB_OK;
}

zcb_status zcb_opencl_use_host_ptr(zcb_device *device, zcb_memory *memory)
{
    return create(device, memory, CL_MEM_USE_HOST_PTR, memory->cpu);
}

static zcb_status alloc_host_ptr(zcb_device *device, zcb_memory *memory)
{
    ZCB_TRY(create(device, memory, CL_MEM_ALLOC_HOST_PTR, NULL));
    return start_mapped(device, memory, destroy);
}

static zcb_status nv_host(zcb_device *device, zcb_memory *memory)
{
    const zcb_opencl *opencl = zcb_opencl_of(device);
    cl_int code;
    memory->handle = opencl->create_buffer_nv(opencl->context, CL_MEM_READ_WRITE,
                                              MEM_LOCATION_HOST_NV, memory->size, NULL, &code);
    ZCB_TRY(zcb_opencl_check("clCreateBufferNV", code));
    return start_mapped(device, memory, destroy);
}

/* A card's driver pins a host pointer, and then copies from it by DMA. Pages of our own hold no
 * data yet when they are mapped, and no longer when they are unmapped. */
static zcb_status pin(zcb_device *device, zcb_memory *memory)
{
    ZCB_TRY(zcb_opencl_use_host_ptr(device, memory));
    zcb_announce_scratch(memory->own_pages);
    zcb_status status = start_mapped(device, memory, destroy_import);
    zcb_announce_scratch(false);
    return status;
}

static void unpin(zcb_device *device, zcb_memory *memory)
{
    zcb_announce_scratch(memory->own_pages);
    destroy_import(device, memory);
    zcb_announce_scratch(false);
}

/* The fill makes the driver allocate now rather than in the first frame. */
static zcb_status device_memory(zcb_device *device, zcb_memory *memory)
{
    static const cl_uint4 zeros;
    ZCB_TRY(create(device, memory, 0, NULL));
    if (zcb_opencl_of(device)->version < 12 || memory->size % sizeof zeros)
        return ZCB_OK;
    zcb_queue queue = device->own_queue;
    cl_event event = NULL;
    cl_int code = zcb_cl.clEnqueueFillBuffer(queue.native, memory->handle, &zeros, sizeof zeros, 0,
                                             memory->size, 0, NULL, &event);
    zcb_status status = zcb_opencl_queued(&queue, "clEnqueueFillBuffer", code, event);
    if (status == ZCB_OK)
        status = zcb_queue_wait(&queue, NULL);
    if (status != ZCB_OK)
        zcb_cl.clReleaseMemObject(memory->handle);
    return status;
}

static const zcb_method nv_host_row = {
    .name = "opencl.nv_host",
    .traits = ZCB_TRAIT_MOVES,
    .allocate = nv_host,
    .destroy = destroy,
    .to_cpu = map_anywhere,
    .to_gpu = unmap_for_good,
};

static const zcb_method use_host_ptr_row = {
    .name = "opencl.use_host_ptr",
    .traits = ZCB_TRAIT_EXCLUSIVE | ZCB_TRAIT_PINS,
    .import = zcb_opencl_use_host_ptr,
    .destroy = destroy_import,
    .to_cpu = map,
    .to_gpu = unmap,
};

static const zcb_method alloc_host_ptr_row = {
    .name = "opencl.alloc_host_ptr",
    .traits = ZCB_TRAIT_MOVES,
    .allocate = alloc_host_ptr,
    .destroy = destroy,
    .to_cpu = map_anywhere,
    .to_gpu = unmap_for_good,
};

static const zcb_method mirror_row = {.name = "opencl.mirror", .traits = ZCB_TRAIT_MIRROR};

static const zcb_method twin_row = {
    .name = "device memory",
    .traits = ZCB_TRAIT_NO_CPU_VIEW,
    .allocate = device_memory,
    .destroy = destroy,
};

/* It stays mapped, and no kernel ever sees it. */
static const zcb_method staging_row = {
    .name = "pinned memory",
    .traits = ZCB_TRAIT_CARVABLE | ZCB_TRAIT_EXCLUSIVE | ZCB_TRAIT_PINS,
    .import = pin,
    .destroy = unpin,
};

void zcb_opencl_offer_methods(zcb_device *device)
{
    zcb_opencl *opencl = zcb_opencl_of(device);
    if (zcb_opencl_lists(opencl, "cl_nv_create_buffer"))
        opencl->create_buffer_nv =
            (zcb_create_buffer_nv *)zcb_opencl_extension_function(opencl, "clCreateBufferNV");
    zcb_opencl_find_svm(opencl);

    /* The first that is proved to share wins. Fine-grained SVM, which only a coherent system has,
     * saves the maps of the row after it; kernels run faster on that than on an Arm import. */
    zcb_device_offer(device, &nv_host_row)->missing =
        opencl->create_buffer_nv ? NULL : "the driver lacks cl_nv_create_buffer";
    zcb_device_offer(device, &use_host_ptr_row);
    zcb_opencl_offer_svm_fine(device);
    zcb_device_offer(device, &alloc_host_ptr_row);
    zcb_opencl_offer_arm_import(device);
    zcb_opencl_offer_usm(device);
    zcb_opencl_offer_other_svm(device);
    zcb_opencl_offer_dma_buf(device);
    zcb_device_offer(device, &mirror_row);
    device->twin = twin_row;
    if (device->info.kind == ZCB_DEVICE_DISCRETE)
        device->staging = staging_row;
}
