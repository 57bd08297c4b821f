/* Managed memory is a file in RAM, mapped once for each side. Without concurrent access the CPU's
 * mapping is closed while the GPU owns the bytes, so that touching them raises SIGSEGV. */
#ifndef STANDIN_CUDA_MANAGED_H
#define STANDIN_CUDA_MANAGED_H

#include "queue.h"
#include "region.h"

CUresult managed_map(region *created);

/* Due whenever work is queued or done. */
void managed_update_protection(void);

/* Whether a kernel on this stream may use the region, which may be of any kind. */
CUresult managed_check_kernel(const region *used, const stream *on);

void managed_forget_stream(const stream *gone);

#endif
