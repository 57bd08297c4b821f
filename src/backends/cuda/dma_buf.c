/* dma-bufs as external memory. NVIDIA does not say who closes the descriptor, so it is a loan. */
#include <stdlib.h>
#include <string.h>

#include "backends/cuda/backend.h"
#include "os/loan.h"

/* Newer than 10.2's header. */
enum {
    HANDLE_TYPE_DMA_BUF = 9
};

typedef struct external {
    CUexternalMemory handle;
    zcb_loan loan;
} external;

static zcb_status import_and_map(external *made, zcb_memory *memory)
{
    CUDA_EXTERNAL_MEMORY_HANDLE_DESC source = {.type =
                                                   (CUexternalMemoryHandleType)HANDLE_TYPE_DMA_BUF,
                                               .handle.fd = made->loan.fd,
                                               .size = memory->size};
    CUDA_EXTERNAL_MEMORY_BUFFER_DESC whole = {.size = memory->size};
    CUdeviceptr address = 0;
    ZCB_TRY(ZCB_CU(cuImportExternalMemory, &made->handle, &source));
    zcb_status status = ZCB_CU(cuExternalMemoryGetMappedBuffer, &address, made->handle, &whole);
    if (status != ZCB_OK)
        zcb_cu.cuDestroyExternalMemory(made->handle);
    memory->address = address;
    return status;
}

static zcb_status lend(external *made, zcb_memory *memory)
{
    int error = zcb_loan_begin(&made->loan, memory->fd);
    if (error)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot duplicate the descriptor: %s", strerror(error));
    zcb_status status = import_and_map(made, memory);
    if (status == ZCB_OK)
        zcb_loan_pause(&made->loan);
    else
        zcb_loan_end(&made->loan);
    return status;
}

static zcb_status lend_in_context(zcb_device *device, external *made, zcb_memory *memory)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(device, lend(made, memory));
}

static zcb_status import(zcb_device *device, zcb_memory *memory)
{
    external *made = malloc(sizeof *made);
    if (!made)
        return ZCB_OUT_OF_MEMORY();
    zcb_status status = lend_in_context(device, made, memory);
    if (status == ZCB_OK)
        memory->state = made;
    else
        free(made);
    return status;
}

static void destroy(zcb_device *device, zcb_memory *memory)
{
    external *held = memory->state;
    /* This may wait for the GPU, so it stays outside the loan's lock. */
    ZCB_CUDA_DO_IN_CONTEXT(device, zcb_cu.cuMemFree_v2(memory->address));
    zcb_loan_resume();
    ZCB_CUDA_DO_IN_CONTEXT(device, zcb_cu.cuDestroyExternalMemory(held->handle));
    zcb_loan_end(&held->loan);
    free(held);
}

const zcb_method zcb_cuda_dma_buf_row = {
    .name = "cuda.dma_buf",
    .traits = ZCB_TRAIT_DMA_BUF,
    .import = import,
    .destroy = destroy,
};
