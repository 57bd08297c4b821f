/* The agent's own questions to the driver. None of them waits, raises one of the agent's callbacks
 * or harms a stream capture. */
#ifndef TRACE_CUDA_DRIVER_H
#define TRACE_CUDA_DRIVER_H

#include <cuda.h>
#include <stdbool.h>

#include "tools/trace/facts.h"

/* Gives the version of the driver that the program has loaded, or 0 if it has none. */
int cuda_find_driver(void);

/* The recorder's number for the device of this thread's context. */
uint16_t cuda_current_device(void);

/* The same for a device on which a call has been seen. It does not enter the driver. */
uint16_t cuda_known_device(uint32_t ordinal);

bool cuda_current_device_is_integrated(void);

bool cuda_is_capturing(CUstream stream);

/* TRACE_PINNED, TRACE_DEVICE_MEMORY, TRACE_MANAGED, or TRACE_PAGEABLE for all other addresses. */
trace_memory cuda_memory_at(CUdeviceptr address);

#endif
