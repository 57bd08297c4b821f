/* External memory, for dma-bufs. NVIDIA does not say who closes the descriptor, so imports take
 * turns at the three answers, and a caller has to be right for all of them. */
#include "call.h"
#include "context.h"
#include "model.h"
#include "region.h"
#include "violation.h"

#include "../dma_buf_pages.h"

#include <stdlib.h>

enum {
    HANDLE_TYPE_DMA_BUF = 9 /* newer than 10.2's header */
};

typedef enum closing {
    CLOSES_AT_IMPORT,
    CLOSES_AT_DESTRUCTION,
    NEVER_CLOSES,
    CLOSINGS
} closing;

typedef struct external {
    object header;
    closing closes;
    int callers_fd;
    dma_buf_facts facts;
    size_t size;
    unsigned char *ram;
} external;

static void destroy(void *held)
{
    external *self = held;
    if (self->closes == CLOSES_AT_DESTRUCTION) {
        if (dma_buf_examine(self->callers_fd).inode == self->facts.inode)
            close(self->callers_fd);
        else
            violation(CUDA_SUCCESS, "descriptor %d was closed while the driver had it",
                      self->callers_fd);
    }
    munmap(self->ram, self->facts.size);
    free(self);
}

CUresult cuImportExternalMemory(CUexternalMemory *extMem_out,
                                const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *memHandleDesc)
{
    static unsigned imports;
    ENTER(NEEDS_NO_CAPTURE);
    REQUIRE(extMem_out && memHandleDesc && !memHandleDesc->flags, CUDA_ERROR_INVALID_VALUE);
    REQUIRE((int)memHandleDesc->type == HANDLE_TYPE_DMA_BUF && model->imports_dma_bufs,
            CUDA_ERROR_NOT_SUPPORTED);
    int fd = memHandleDesc->handle.fd;
    dma_buf_facts facts = dma_buf_examine(fd);
    REQUIRE(memHandleDesc->size && memHandleDesc->size <= facts.size, CUDA_ERROR_INVALID_VALUE);
    unsigned char *ram = dma_buf_map_ram(fd, facts);
    REQUIRE(ram, CUDA_ERROR_OUT_OF_MEMORY);

    external *self = must_allocate(sizeof *self);
    *self = (external){.closes = (closing)(imports++ % CLOSINGS),
                       .callers_fd = fd,
                       .facts = facts,
                       .size = memHandleDesc->size,
                       .ram = ram};
    if (self->closes == CLOSES_AT_IMPORT)
        close(fd);
    *extMem_out =
        object_add(&self->header, STANDIN_CUDA_EXTERNAL_MEMORY, context_current(), destroy);
    return CUDA_SUCCESS;
}

CUresult cuExternalMemoryGetMappedBuffer(CUdeviceptr *devPtr, CUexternalMemory extMem,
                                         const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *bufferDesc)
{
    ENTER(NEEDS_NO_CAPTURE);
    const external *self = object_find(STANDIN_CUDA_EXTERNAL_MEMORY, extMem);
    REQUIRE(self, CUDA_ERROR_INVALID_HANDLE);
    REQUIRE(devPtr && bufferDesc && !bufferDesc->flags && bufferDesc->size &&
                bufferDesc->size <= self->size &&
                bufferDesc->offset <= self->size - bufferDesc->size,
            CUDA_ERROR_INVALID_VALUE);
    region *mapped = region_create(STANDIN_CUDA_DEVICE_MEMORY, bufferDesc->size, 0, region_free);
    mapped->bytes = self->ram + bufferDesc->offset;
    mapped->external = self;
    CUresult result = region_add_device_address(mapped);
    if (result == CUDA_SUCCESS)
        *devPtr = mapped->device;
    else
        object_destroy(&mapped->header);
    return result;
}

CUresult cuDestroyExternalMemory(CUexternalMemory extMem)
{
    ENTER(NEEDS_NO_CAPTURE);
    external *self = object_find(STANDIN_CUDA_EXTERNAL_MEMORY, extMem);
    REQUIRE(self, CUDA_ERROR_INVALID_HANDLE);
    const region *each;
    for (size_t cursor = 0; (each = object_next(STANDIN_CUDA_DEVICE_MEMORY, &cursor));) {
        if (each->external == self)
            return violation(CUDA_ERROR_INVALID_VALUE,
                             "external memory was destroyed before its buffer was freed");
    }
    object_destroy(&self->header);
    return CUDA_SUCCESS;
}
