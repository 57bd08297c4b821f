#ifndef COMMON_NATIVE_CUDA_H
#define COMMON_NATIVE_CUDA_H

#include <cuda.h>
#include <zcbuf/cuda.h>

void push_context(CUcontext context);
void pop_context(void);

/* Between these calls no context is current, so that zcbuf cannot lean on one. */
#define CUDA_OK(...) (push_context(rig.context), DRIVER_OK(__VA_ARGS__), pop_context())

#endif
