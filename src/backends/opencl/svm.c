/* Shared virtual memory. OpenCL promises that a CL_MEM_USE_HOST_PTR buffer over a clSVMAlloc block
 * has that block as its storage, so those kinds get a cl_mem as well as an address. */
#include "backends/opencl/backend.h"
#include "core/error.h"
#include "core/fence.h"

enum {
    DEVICE_SVM_CAPABILITIES = 0x1053,
    SVM_COARSE_GRAIN_BUFFER = 1 << 0,
    SVM_FINE_GRAIN_BUFFER = 1 << 1,
    SVM_FINE_GRAIN_SYSTEM = 1 << 2,
    MEM_SVM_FINE_GRAIN_BUFFER = 1 << 10
};

/* When threads allocate and free at once, NVIDIA's driver loses track of which addresses are SVM.
 * It then crashes at a map, maybe much later and of other pages that have come to lie there. */
static pthread_mutex_t nvidia_lock = PTHREAD_MUTEX_INITIALIZER;

static void take_turn(const zcb_opencl *opencl)
{
    if (zcb_opencl_is_nvidia(opencl))
        pthread_mutex_lock(&nvidia_lock);
}

static void end_turn(const zcb_opencl *opencl)
{
    if (zcb_opencl_is_nvidia(opencl))
        pthread_mutex_unlock(&nvidia_lock);
}

static void free_block(zcb_device *device, zcb_memory *memory)
{
    const zcb_opencl *opencl = zcb_opencl_of(device);
    if (memory->handle)
        zcb_cl.clReleaseMemObject(memory->handle);
    take_turn(opencl);
    opencl->svm.free(opencl->context, memory->cpu);
    end_turn(opencl);
}

static zcb_status allocate_block(zcb_device *device, zcb_memory *memory, cl_bitfield grain,
                                 bool with_handle)
{
    const zcb_opencl *opencl = zcb_opencl_of(device);
    take_turn(opencl);
    memory->cpu = opencl->svm.alloc(opencl->context, CL_MEM_READ_WRITE | grain, memory->size, 0);
    end_turn(opencl);
    if (!memory->cpu)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "clSVMAlloc has no %zu bytes to give", memory->size);
    zcb_status status = zcb_opencl_take_address(device, memory, "clSVMAlloc");
    if (status == ZCB_OK && with_handle)
        status = zcb_opencl_use_host_ptr(device, memory);
    if (status != ZCB_OK)
        free_block(device, memory);
    return status;
}

/* As with a cl_mem, the map's own event is no fence. */
static zcb_status map(zcb_queue *queue, zcb_memory *memory, bool writable)
{
    cl_map_flags flags = writable ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
    cl_int code =
        zcb_opencl_of(queue->device)
            ->svm.map(queue->native, CL_FALSE, flags, memory->cpu, memory->size, 0, NULL, NULL);
    return zcb_opencl_queued(queue, "clEnqueueSVMMap", code, NULL);
}

static zcb_status unmap(zcb_queue *queue, zcb_memory *memory)
{
    cl_event event = NULL;
    cl_int code =
        zcb_opencl_of(queue->device)->svm.unmap(queue->native, memory->cpu, 0, NULL, &event);
    return zcb_opencl_queued(queue, "clEnqueueSVMUnmap", code, event);
}

/* It starts mapped, so that not even the proof touches it outside a map. */
static zcb_status start_coarse(zcb_device *device, zcb_memory *memory, bool with_handle)
{
    ZCB_TRY(allocate_block(device, memory, 0, with_handle));
    zcb_queue queue = device->own_queue;
    zcb_status status = map(&queue, memory, true);
    if (status == ZCB_OK)
        status = zcb_queue_wait(&queue, NULL);
    if (status != ZCB_OK) {
        free_block(device, memory);
        return status;
    }
    memory->view = ZCB_VIEW_CPU_WRITE;
    zcb_prefault(memory->cpu, memory->size, true);
    return ZCB_OK;
}

static zcb_status allocate_coarse(zcb_device *device, zcb_memory *memory)
{
    return start_coarse(device, memory, true);
}

static zcb_status allocate_coarse_pointer(zcb_device *device, zcb_memory *memory)
{
    return start_coarse(device, memory, false);
}

static void destroy_coarse(zcb_device *device, zcb_memory *memory)
{
    zcb_queue queue = device->own_queue;
    if (memory->view != ZCB_VIEW_GPU && zcb_opencl_last_hand_over(unmap, &queue, memory))
        zcb_queue_wait(&queue, NULL);
    free_block(device, memory);
}

static zcb_status allocate_fine(zcb_device *device, zcb_memory *memory)
{
    ZCB_TRY(allocate_block(device, memory, MEM_SVM_FINE_GRAIN_BUFFER, true));
    zcb_prefault(memory->cpu, memory->size, true);
    return ZCB_OK;
}

static zcb_status use_in_place(zcb_device *device, zcb_memory *memory)
{
    (void)device;
    memory->address = (uintptr_t)memory->cpu;
    return ZCB_OK;
}

static const zcb_method coarse_row = {
    .name = "opencl.svm_coarse",
    .allocate = allocate_coarse,
    .destroy = destroy_coarse,
    .to_cpu = map,
    .to_gpu = unmap,
};

static const zcb_method fine_row = {
    .name = "opencl.svm_fine",
    .allocate = allocate_fine,
    .destroy = free_block,
};

static const zcb_method system_row = {
    .name = "opencl.svm_system",
    .traits = ZCB_TRAIT_POINTER_ONLY,
    .import = use_in_place,
};

void zcb_opencl_find_svm(zcb_opencl *opencl)
{
    zcb_opencl_svm *svm = &opencl->svm;
    svm->alloc = (__typeof__(svm->alloc))zcb_opencl_function("clSVMAlloc");
    svm->free = (__typeof__(svm->free))zcb_opencl_function("clSVMFree");
    svm->map = (__typeof__(svm->map))zcb_opencl_function("clEnqueueSVMMap");
    svm->unmap = (__typeof__(svm->unmap))zcb_opencl_function("clEnqueueSVMUnmap");
    svm->set_arg = (__typeof__(svm->set_arg))zcb_opencl_function("clSetKernelArgSVMPointer");
    /* A loader exports these for every driver, and an older one's table ends before them. */
    if (opencl->version >= 20 && svm->alloc && svm->free && svm->map && svm->unmap && svm->set_arg)
        svm->capabilities = zcb_opencl_capabilities(opencl, DEVICE_SVM_CAPABILITIES);
}

static zcb_method *offer(zcb_device *device, const zcb_method *row, cl_bitfield capability,
                         const char *lack)
{
    zcb_method *method = zcb_device_offer(device, row);
    method->missing = zcb_opencl_of(device)->svm.capabilities & capability ? NULL : lack;
    return method;
}

void zcb_opencl_offer_svm_fine(zcb_device *device)
{
    offer(device, &fine_row, SVM_FINE_GRAIN_BUFFER, "the device lacks fine-grained SVM");
}

void zcb_opencl_offer_other_svm(zcb_device *device)
{
    zcb_method *anywhere =
        offer(device, &system_row, SVM_FINE_GRAIN_SYSTEM, "the device lacks system SVM");
    zcb_method *coarse =
        offer(device, &coarse_row, SVM_COARSE_GRAIN_BUFFER, "the device lacks SVM");
    if (device->info.kind != ZCB_DEVICE_DISCRETE)
        return;
    /* A card keeps such memory on its own side while kernels run, by copies or by moving pages. Its
     * driver may give a cl_mem a further copy, which the SVM calls would not keep up to date. */
    anywhere->traits |= ZCB_TRAIT_MIGRATES;
    coarse->traits |= ZCB_TRAIT_MIGRATES | ZCB_TRAIT_POINTER_ONLY;
    coarse->allocate = allocate_coarse_pointer;
}
