/* A dma-buf behind an import that we supply, as external memory or through a mapping of ours. */
#ifndef ARM_IMPORT_DMA_BUF_H
#define ARM_IMPORT_DMA_BUF_H

#include "tools/arm_import/request.h"

typedef struct dma_buf dma_buf;

/* Works with a duplicate of the program's descriptor. NULL, and errno, on failure. */
dma_buf *dma_buf_create(const import_request *request);

/* NULL is ignored. */
void dma_buf_destroy(dma_buf *self);

/* By cl_khr_external_memory_dma_buf, which the device must have. */
cl_int dma_buf_import(dma_buf *self, const import_request *request, cl_device_id device,
                      cl_mem *buffer);

/* NULL, and errno, on failure. */
void *dma_buf_map(dma_buf *self);

/* Keeps the mapping until the driver has destroyed this buffer, which lies over it. */
void dma_buf_leave_mapping_to(dma_buf *self, cl_mem buffer);

/* A pair for each kernel, also for one that is not going to run. They wait for what they do, and
 * are for one thread at a time. */
cl_int dma_buf_begin(dma_buf *self, bool will_run);
cl_int dma_buf_end(dma_buf *self);

#endif
