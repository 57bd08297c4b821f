/* What the driver does for a tool: it loads it, and tells it of calls and copies. */
#ifndef STANDIN_CUDA_TOOL_H
#define STANDIN_CUDA_TOOL_H

#include "cuda_10.h"
#include "standin_cuda.h"

void tool_inject(void);

/* False if there is no tool, or it has been told of this call already. */
bool tool_begin(const char *function, const void *arguments);
CUresult tool_end(const char *function, const void *arguments, CUresult result);

/* The id of the reported call that this thread is in, or 0. */
uint32_t tool_call_id(void);

void tool_report(const standin_cuda_move *move);

/* Goes before ENTER, since the tool may call the driver. With a tool, the function calls itself
 * once, between the two reports. */
#define REPORT_WITH(function, packed, arguments)                                                   \
    const void *tool_arguments = packed;                                                           \
    __typeof__(function) *tool_again = function;                                                   \
    if (tool_begin(#function, tool_arguments))                                                     \
    return tool_end(#function, tool_arguments, tool_again arguments)

#ifdef HAVE_CUPTI
#include <cupti.h>
#define REPORT(function, ...)                                                                      \
    REPORT_WITH(function, (&(function##_params){__VA_ARGS__}), (__VA_ARGS__))
#else
#define REPORT(function, ...) (void)0
#endif

#endif
