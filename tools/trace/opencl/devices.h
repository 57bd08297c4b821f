#ifndef TRACE_OPENCL_DEVICES_H
#define TRACE_OPENCL_DEVICES_H

#include "tools/trace/opencl/agent.h"

typedef struct ocl_device {
    uint16_t number; /* for trace_kind.device */
    bool is_discrete;
    bool bans_calls_on_imports; /* Arm's extension is older than 1.1.0 */
    bool has_protected_memory;  /* which is refused on a queue with profiling */
} ocl_device;

#define OCL_NO_DEVICE ((ocl_device){.number = TRACE_NO_DEVICE})

/* The handles must be ones that the driver has accepted. */
ocl_device ocl_device_of(cl_device_id id);
ocl_device ocl_first_device_of(cl_context context);

#endif
