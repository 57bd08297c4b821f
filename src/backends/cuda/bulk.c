/* The public uploads and downloads. */
#include "core/bulk.h"

#include <inttypes.h>

#include "backends/cuda/backend.h"

/* Pinned and managed memory, and any on a GPU that walks the CPU's page tables. The driver copies
 * these in place, and returns before it has. */
static bool gpu_reaches(const zcb_device *device, const void *cpu)
{
    unsigned type;
    return zcb_cu.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (uintptr_t)cpu) ==
               CUDA_SUCCESS ||
           zcb_cuda_attribute(zcb_cuda_of(device)->id,
                              CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES);
}

static zcb_status examine_in_context(const zcb_device *device, const zcb_copy *copy, bool *stage)
{
    CUdeviceptr address = copy->twin->address;
    CUdeviceptr start = 0;
    size_t size = 0;
    bool known = zcb_cu.cuPointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                              address) == CUDA_SUCCESS &&
                 zcb_cu.cuPointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address) ==
                     CUDA_SUCCESS &&
                 address - start < size;
    size_t room = size - (size_t)(address - start);
    if (known && copy->area.size > room)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "%zu bytes at GPU address %#" PRIx64
                        " run past the end of its allocation, which has %zu left",
                        copy->area.size, copy->twin->address, room);
    *stage = *stage && !gpu_reaches(device, copy->cpu);
    return ZCB_OK;
}

static zcb_status examine(zcb_device *device, const zcb_copy *copy, bool *stage)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(device, examine_in_context(device, copy, stage));
}

/* Whatever can be asked after the copy is queued is asked then, while the GPU is at work. */
static zcb_status copy_in_context(zcb_queue *queue, const zcb_copy *copy)
{
    CUdeviceptr gpu = copy->twin->address;
    size_t size = copy->area.size;
    zcb_status status = copy->to_gpu
                            ? ZCB_CU(cuMemcpyHtoDAsync_v2, gpu, copy->cpu, size, queue->native)
                            : ZCB_CU(cuMemcpyDtoHAsync_v2, copy->cpu, gpu, size, queue->native);
    if (status != ZCB_OK && zcb_driver_error() == CUDA_ERROR_INVALID_VALUE) {
        /* Either the range is wrong, or it is partly pinned, which the back end's copy can do. */
        ZCB_TRY(examine_in_context(queue->device, copy, &(bool){false}));
        status = zcb_cuda_copy(queue, copy);
    }
    if (status != ZCB_OK || (copy->to_gpu && !gpu_reaches(queue->device, copy->cpu)))
        return status;
    return ZCB_CU(cuStreamSynchronize, queue->native);
}

static zcb_status copy_directly(zcb_queue *queue, const zcb_copy *copy)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(queue->device, copy_in_context(queue, copy));
}

static zcb_status transfer(zcb_bulk *bulk, CUstream stream, bool to_gpu, void *cpu,
                           uint64_t address, size_t size)
{
    static const zcb_bulk_api api = {copy_directly, examine};
    const zcb_memory memory = {.address = address};
    const zcb_copy copy = {
        .to_gpu = to_gpu, .cpu = cpu, .twin = &memory, .area = zcb_range(0, size)};
    zcb_device *device;
    ZCB_TRY(zcb_bulk_check(bulk, &zcb_cuda_backend, &copy, &device));
    if (!address)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the GPU address is NULL");
    if (size > UINT64_MAX - address)
        return ZCB_FAIL(ZCB_ERR_INVALID, "a size of %zu bytes overflows the GPU's addresses", size);
    zcb_queue queue;
    ZCB_TRY(zcb_cuda_borrow_stream_quickly(device, stream, &queue));
    return zcb_bulk_copy(bulk, &api, &queue, &copy);
}

zcb_status zcb_cuda_upload(zcb_bulk *bulk, CUstream stream, uint64_t to, const void *from,
                           size_t size)
{
    return transfer(bulk, stream, true, (void *)from, to, size);
}

zcb_status zcb_cuda_download(zcb_bulk *bulk, CUstream stream, void *to, uint64_t from, size_t size)
{
    return transfer(bulk, stream, false, to, from, size);
}
