/* What the arguments of each driver call mean. The runtime, static or shared, makes its calls
 * through these, and CUPTI reports those too, so bytes are counted at this level alone. */
#ifndef TRACE_CUDA_FORMS_H
#define TRACE_CUDA_FORMS_H

#include <cuda.h>
#include <stdbool.h>

#include "tools/trace/facts.h"

enum {
    CUDA_DIRECTIONS = TRACE_COPY_ON_HOST + 1,
    /* A batch of copies may mix the directions, each with pageable, pinned or managed memory. */
    CUDA_MAX_WORKS = 3 * CUDA_DIRECTIONS,
};

typedef struct cuda_work {
    trace_action action;
    trace_memory memory;
    uint64_t bytes;
    bool blocks;
} cuda_work;

typedef struct cuda_facts {
    cuda_work works[CUDA_MAX_WORKS];
    size_t work_count;
    const void *own_memory;        /* in a registration */
    const CUdeviceptr *allocation; /* where the driver puts the address of managed memory */
    bool is_queued;
    CUstream stream;    /* if it is queued */
    bool hides_copies;  /* only the activity records tell what it moves */
    bool causes_paging; /* managed memory is in use */
} cuda_facts;

typedef struct cuda_form cuda_form;

/* By CUPTI's name for a driver call. NULL if the tracer has no interest in it. */
const cuda_form *cuda_form_named(const char *name);

/* Whether the call may put copies on the device. */
bool cuda_form_copies(const cuda_form *form);

bool cuda_form_registers(const cuda_form *form);

/* `arguments` are CUPTI's functionParams. */
void cuda_read_call(const cuda_form *form, const void *arguments, cuda_facts *facts);

#endif
