#ifndef TESTS_INTERCEPT_WORK_H
#define TESTS_INTERCEPT_WORK_H

#include <stdio.h>

#include "tools/intercept/intercept.h"

static cl_icd_dispatch cl;

static void finish_in_tail_call(void *queue)
{
    cl.clFinish(queue);
}

/* The test's driver takes its platform for a queue. */
static void work(void)
{
    cl_platform_id platform;
    if (cl.clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS) {
        printf("no-platform ");
        return;
    }
    cl_command_queue queue = (cl_command_queue)platform;
    cl.clFlush(queue);
    cl.clEnqueueNativeKernel(queue, finish_in_tail_call, queue, 0, 0, NULL, NULL, 0, NULL, NULL);
    void (*extension)(void) = (void (*)(void))cl.clGetExtensionFunctionAddress("clMadeUp");
    if (extension)
        extension();
}

#define WORK_CALLS(X)                                                                              \
    X(clGetPlatformIDs)                                                                            \
    X(clFlush)                                                                                     \
    X(clFinish)                                                                                    \
    X(clEnqueueNativeKernel)                                                                       \
    X(clGetExtensionFunctionAddress)

#endif
