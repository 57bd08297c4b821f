#ifndef TRACE_OPENCL_QUEUES_H
#define TRACE_OPENCL_QUEUES_H

#include "tools/trace/opencl/devices.h"

typedef struct ocl_queue {
    ocl_device device;
    bool is_profiled;
    bool is_in_order;
} ocl_queue;

/* False, with no device, for a queue whose creation was not seen. */
bool ocl_find_queue(cl_command_queue handle, ocl_queue *queue);

void ocl_queue_gets_kernel(cl_command_queue handle, bool uses_import);

/* Whether any queue has had a kernel on imported memory, so that submissions matter. */
bool ocl_submissions_matter(void);

/* Notes that the queue was flushed. Gives TRACE_SUBMITS_ONE_KERNEL or 0. */
uint16_t ocl_submit(cl_command_queue handle);

/* NULL for a user event, or one that is not valid. */
cl_command_queue ocl_queue_of_event(cl_event event);

cl_command_queue ocl_create_queue(cl_api_clCreateCommandQueueWithProperties create,
                                  cl_context context, cl_device_id id,
                                  const cl_queue_properties *properties, cl_int *code);

#endif
