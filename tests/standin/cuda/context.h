#ifndef STANDIN_CUDA_CONTEXT_H
#define STANDIN_CUDA_CONTEXT_H

#include "object.h"

struct context {
    object header;
    CUdevice device;
    unsigned flags;
    unsigned retained; /* 0 unless it is a primary context */
    CUresult fault;    /* from queued work; every later call gives it */
};

/* Why the thread's current context cannot be used, if it cannot. */
CUresult context_check_current(void);

/* The thread's current context, or NULL. */
context *context_current(void);

#endif
