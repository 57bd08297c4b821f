/* CUPTI, which comes with the toolkit or a Python package and not with the driver. */
#ifndef TRACE_CUDA_FIND_CUPTI_H
#define TRACE_CUDA_FIND_CUPTI_H

#include <cupti.h>
#include <stdbool.h>

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(cuptiActivityConfigureUnifiedMemoryCounter)                                                  \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)                                                           \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiEnableCallback)                                                                         \
    X(cuptiGetCallbackName)                                                                        \
    X(cuptiGetCallbackState)                                                                       \
    X(cuptiGetResultString)                                                                        \
    X(cuptiGetTimestamp)                                                                           \
    X(cuptiGetVersion)                                                                             \
    X(cuptiSubscribe)

typedef struct cupti_functions {
#define DECLARE(name) __typeof__(name) *(name);
    CUPTI_FUNCTIONS(DECLARE)
#undef DECLARE
} cupti_functions;

extern cupti_functions cupti;

/* Fills in `cupti` from a library that suits the driver. It has noted a gap if it fails. */
bool cupti_load(int driver_version);

const char *cupti_result_name(CUptiResult result);

#endif
