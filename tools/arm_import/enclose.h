/* Puts the upkeep of imports round one command, without blocking. It adds no order among the
 * program's commands, unless the driver's markers wait for more than their lists, as PoCL's do. */
#ifndef ARM_IMPORT_ENCLOSE_H
#define ARM_IMPORT_ENCLOSE_H

#include "tools/intercept/intercept.h"

typedef struct command {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;

    /* Queues the command itself, with the four members above. */
    cl_int (*enqueue)(const struct command *self);
    const void *details;
} command;

cl_int enclose(const command *programs, const cl_mem *handles, size_t count);

#endif
