#ifndef STANDIN_CUDA_MODULE_H
#define STANDIN_CUDA_MODULE_H

#include "context.h"
#include "kernels/kernel.h"

/* The kernel behind a handle, which must be of a module that is loaded in this context. */
CUresult module_find_kernel(CUfunction handle, const context *owner, const kernel **found);

#endif
