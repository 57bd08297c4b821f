/* Questions about an address. */
#include "call.h"
#include "context.h"
#include "region.h"
#include "violation.h"

static bool is_pinned(const region *self)
{
    return self && (self->header.kind == STANDIN_CUDA_HOST_MEMORY ||
                    self->header.kind == STANDIN_CUDA_REGISTRATION);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *pdptr, void *p, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT);
    const region *found = region_over_host((uintptr_t)p, 1);
    REQUIRE(pdptr && Flags == 0 && is_pinned(found), CUDA_ERROR_INVALID_VALUE);
    *pdptr = found->device + region_offset(found, (uintptr_t)p);
    return CUDA_SUCCESS;
}

CUresult cuMemHostGetFlags(unsigned *pFlags, void *p)
{
    ENTER(NEEDS_CONTEXT);
    const region *found = region_over_host((uintptr_t)p, 1);
    REQUIRE(pFlags && is_pinned(found), CUDA_ERROR_INVALID_VALUE);
    *pFlags = found->flags | CU_MEMHOSTALLOC_DEVICEMAP;
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *pbase, size_t *psize, CUdeviceptr dptr)
{
    ENTER(NEEDS_CONTEXT);
    const region *found = region_at_device(dptr);
    REQUIRE(found, CUDA_ERROR_NOT_FOUND);
    if (pbase)
        *pbase = found->device;
    if (psize)
        *psize = found->size;
    return CUDA_SUCCESS;
}

static CUmemorytype memory_type(const region *self)
{
    return is_pinned(self) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

/* An address that the driver does not know gets each attribute's empty value. */
static CUresult answer(void *data, CUpointer_attribute attribute, CUdeviceptr address)
{
    static const region nothing;
    REQUIRE(data, CUDA_ERROR_INVALID_VALUE);
    const region *known = region_at(address);
    const region *found = known ? known : &nothing;
    size_t offset = known ? region_offset(known, address) : 0;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        *(CUcontext *)data = known ? known->header.owner->header.handle : NULL;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)data = known ? known->header.owner->device : CU_DEVICE_INVALID;
        break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)data = known ? memory_type(known) : 0;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        *(CUdeviceptr *)data = found->device + offset;
        break;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        *(void **)data = found->host ? (void *)(uintptr_t)(found->host + offset) : NULL;
        break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(unsigned *)data = found->header.kind == STANDIN_CUDA_MANAGED_MEMORY;
        break;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
        *(unsigned long long *)data = found->id;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(CUdeviceptr *)data = known ? address - offset : 0;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)data = found->size;
        break;
    default:
        return violation(CUDA_ERROR_INVALID_VALUE, "pointer attribute %d is not modelled",
                         (int)attribute);
    }
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr)
{
    ENTER(NEEDS_INIT);
    const region *found = region_at(ptr);
    REQUIRE(found && (found->host || attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER),
            CUDA_ERROR_INVALID_VALUE);
    return answer(data, attribute, ptr);
}

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    ENTER(NEEDS_INIT);
    REQUIRE(numAttributes > 0 && attributes && data, CUDA_ERROR_INVALID_VALUE);
    for (unsigned i = 0; i < numAttributes; i++)
        TRY(answer(data[i], attributes[i], ptr));
    return CUDA_SUCCESS;
}
