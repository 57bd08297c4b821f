/* Importing dma-bufs. The API does not say who closes the descriptor: Intel's driver does from
 * release 26.14 on, and left it open before. So the driver gets one on loan. */
#include <stdlib.h>
#include <string.h>

#include "backends/level_zero/backend.h"
#include "os/loan.h"

static zcb_status import(const zcb_level_zero *ze, zcb_memory *memory, zcb_loan *loan)
{
    int error = zcb_loan_begin(loan, memory->fd);
    if (error)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot duplicate the dma-buf for the driver: %s",
                        strerror(error));
    ze_external_memory_import_fd_t source = {.stype = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD,
                                             .flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF,
                                             .fd = loan->fd};
    ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                       .pNext = &source};
    void *address = NULL;
    zcb_status status =
        ZCB_ZE(zeMemAllocDevice, ze->context, &desc, memory->size, 0, ze->id, &address);
    if (status != ZCB_OK) {
        zcb_loan_end(loan);
        return status;
    }
    /* A driver that has not closed it may still want it, or close it with the memory. */
    zcb_loan_pause(loan);
    memory->address = (uintptr_t)address;
    memory->state = loan;
    return ZCB_OK;
}

zcb_status zcb_level_zero_import_dma_buf(zcb_device *device, zcb_memory *memory)
{
    zcb_loan *loan = malloc(sizeof *loan);
    zcb_status status =
        loan ? import(zcb_level_zero_of(device), memory, loan) : ZCB_OUT_OF_MEMORY();
    if (status != ZCB_OK)
        free(loan);
    return status;
}

void zcb_level_zero_release_dma_buf(zcb_device *device, zcb_memory *memory)
{
    zcb_loan_resume();
    zcb_ze.zeMemFree(zcb_level_zero_of(device)->context, (void *)(uintptr_t)memory->address);
    zcb_loan_end(memory->state);
    free(memory->state);
}
