/* Device, pinned and managed allocations. */
#include "call.h"
#include "context.h"
#include "managed.h"
#include "model.h"
#include "region.h"
#include "tool.h"
#include "violation.h"

enum {
    PITCH_ALIGNMENT = 512
};

static CUresult map_device(region *created)
{
    TRY(region_add_backing(created, -1));
    return region_add_device_address(created);
}

static CUresult map_pinned(region *created)
{
    TRY(region_add_backing(created, -1));
    created->host = created->device = (uintptr_t)created->bytes;
    bool write_combined = created->flags & CU_MEMHOSTALLOC_WRITECOMBINED;
    return write_combined ? region_add_device_address(created) : CUDA_SUCCESS;
}

static CUresult allocate(standin_cuda_kind kind, size_t size, unsigned flags,
                         CUresult (*map)(region *), CUdeviceptr *address)
{
    REQUIRE(address && size > 0, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(size <= DEVICE_BYTES - region_total(kind), CUDA_ERROR_OUT_OF_MEMORY);
    region *created = region_create(kind, size, flags, region_free);
    CUresult result = map(created);
    if (result == CUDA_SUCCESS)
        *address = created->host ? created->host : created->device;
    else
        object_destroy(&created->header);
    return result;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    REPORT(cuMemAlloc_v2, dptr, bytesize);
    ENTER(NEEDS_NO_CAPTURE);
    return allocate(STANDIN_CUDA_DEVICE_MEMORY, bytesize, 0, map_device, dptr);
}

CUresult cuMemAllocPitch(CUdeviceptr *dptr, size_t *pPitch, size_t WidthInBytes, size_t Height,
                         unsigned ElementSizeBytes)
{
    REPORT(cuMemAllocPitch_v2, dptr, pPitch, WidthInBytes, Height, ElementSizeBytes);
    ENTER(NEEDS_NO_CAPTURE);
    REQUIRE(pPitch && (ElementSizeBytes == 4 || ElementSizeBytes == 8 || ElementSizeBytes == 16),
            CUDA_ERROR_INVALID_VALUE);
    *pPitch = (WidthInBytes + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    size_t size;
    REQUIRE(!__builtin_mul_overflow(*pPitch, Height, &size), CUDA_ERROR_OUT_OF_MEMORY);
    return allocate(STANDIN_CUDA_DEVICE_MEMORY, size, 0, map_device, dptr);
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags)
{
    REPORT(cuMemAllocManaged, dptr, bytesize, flags);
    ENTER(NEEDS_NO_CAPTURE);
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST, CUDA_ERROR_INVALID_VALUE);
    return allocate(STANDIN_CUDA_MANAGED_MEMORY, bytesize, flags, managed_map, dptr);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    REPORT(cuMemHostAlloc, pp, bytesize, Flags);
    ENTER(NEEDS_NO_CAPTURE);
    unsigned known =
        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
    REQUIRE(pp && (Flags & ~known) == 0, CUDA_ERROR_INVALID_VALUE);
    CUdeviceptr address;
    TRY(allocate(STANDIN_CUDA_HOST_MEMORY, bytesize, Flags, map_pinned, &address));
    *pp = (void *)(uintptr_t)address;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    ENTER(NEEDS_NO_CAPTURE);
    if (!dptr)
        return CUDA_SUCCESS;
    region *found = region_at_device(dptr);
    if (!found || found->device != dptr ||
        (found->header.kind != STANDIN_CUDA_DEVICE_MEMORY &&
         found->header.kind != STANDIN_CUDA_MANAGED_MEMORY))
        return violation(CUDA_ERROR_INVALID_VALUE, "cuMemFree: %#llx is not its to free", dptr);
    return region_release(found);
}

CUresult cuMemFreeHost(void *p)
{
    ENTER(NEEDS_NO_CAPTURE);
    if (!p)
        return CUDA_SUCCESS;
    region *found = region_over_host((uintptr_t)p, 1);
    if (!found || found->bytes != p || found->header.kind != STANDIN_CUDA_HOST_MEMORY)
        return violation(CUDA_ERROR_INVALID_VALUE, "cuMemFreeHost: %p is not its to free", p);
    return region_release(found);
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(free && total, CUDA_ERROR_INVALID_VALUE);
    *total = DEVICE_BYTES;
    *free = DEVICE_BYTES - region_total(STANDIN_CUDA_DEVICE_MEMORY);
    return CUDA_SUCCESS;
}
