#ifndef COMMON_NATIVE_OPENCL_H
#define COMMON_NATIVE_OPENCL_H

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 110
#include <CL/cl.h>
#include <stdbool.h>
#include <zcbuf/opencl.h>

cl_event user_event(void);
cl_command_queue queue_with(cl_context context, cl_command_queue_properties properties);
bool has_out_of_order_queues(void);

/* One of the counts in standin_opencl.h. It fails the test on a real driver. */
long long stand_in_count(const char *name);

#endif
