#ifndef TRACE_OPENCL_KERNELS_H
#define TRACE_OPENCL_KERNELS_H

#include "tools/trace/opencl/agent.h"

/* For an SVM or USM pointer, which takes the place of any memory object. */
cl_int ocl_set_pointer_argument(cl_api_clSetKernelArgSVMPointer set, cl_kernel kernel,
                                cl_uint index, const void *pointer);

#endif
