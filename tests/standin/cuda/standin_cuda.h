/* What the stand-in exports for tests, beside the driver API. Link to it, or look these up with
 * zcb_driver_function. Functions are named as in cuda.h; a "_v2" at the end may be left out. */
#ifndef STANDIN_CUDA_H
#define STANDIN_CUDA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The exit status of a process that leaked or broke a rule. */
#define STANDIN_CUDA_FAILED 70

typedef enum standin_cuda_kind {
    STANDIN_CUDA_DEVICE_MEMORY,
    STANDIN_CUDA_HOST_MEMORY,
    STANDIN_CUDA_MANAGED_MEMORY,
    STANDIN_CUDA_REGISTRATION,
    STANDIN_CUDA_EXTERNAL_MEMORY,
    STANDIN_CUDA_EVENT,
    STANDIN_CUDA_STREAM,
    STANDIN_CUDA_MODULE,
    STANDIN_CUDA_GRAPH,
    STANDIN_CUDA_GRAPH_EXEC,
    STANDIN_CUDA_CONTEXT,
    STANDIN_CUDA_KINDS,
} standin_cuda_kind;

/* The objects of a kind that are alive now. */
size_t standin_cuda_live(standin_cuda_kind kind);

/* The calls made to a function so far. */
size_t standin_cuda_calls(const char *function);

/* Makes the nth call from now do nothing and give `error`, a CUresult. An nth of 0 cancels. */
void standin_cuda_fail(const char *function, size_t nth, int error);

/* How long work queued from now on lies still if nobody waits or polls; at first 250 ms. */
void standin_cuda_set_delay(unsigned milliseconds);

/* The waits so far in which a real driver would have kept a core busy. */
size_t standin_cuda_spinning_waits(void);

/* The leaks and broken rules since the last call. Once taken, they do not fail the process. */
size_t standin_cuda_take_violations(void);

/* A copy, or a prefetch of managed memory, that has just ended. */
typedef struct standin_cuda_move {
    uint32_t call_id;
    bool from_graph;
    uint64_t migrated_address; /* 0 in a copy */
    standin_cuda_kind to;      /* STANDIN_CUDA_KINDS is pageable memory */
    standin_cuda_kind from;
    uint64_t bytes;
    uint64_t begin_ns;
} standin_cuda_move;

/* For the stand-in CUPTI. `result` is NULL as a call begins. `moved` must not call the driver. */
typedef struct standin_cuda_tool {
    void (*called)(const char *function, const void *arguments, uint32_t id, void *result);
    void (*moved)(const standin_cuda_move *move);
} standin_cuda_tool;

void standin_cuda_attach(const standin_cuda_tool *tool);

/* The clock of the moves. Like CUPTI's, it is not the monotonic one. */
uint64_t standin_cuda_now(void);

#endif
