/* A call that enqueues something, from just before the driver gets it until it is recorded. */
#ifndef TRACE_OPENCL_COMMAND_H
#define TRACE_OPENCL_COMMAND_H

#include "tools/trace/opencl/memory.h"
#include "tools/trace/opencl/queues.h"

typedef struct ocl_command {
    trace_call call;
    cl_command_queue handle;
    ocl_queue queue;
    const void *storage[2];
    cl_event *event; /* to give to the driver in place of the program's */
    cl_event own_event;
    uint64_t earlier_work_ended_ns; /* if that was waited for apart, else 0 */
    uint64_t earlier_copies_ns;     /* of its wait, which those copies are charged with instead */
} ocl_command;

/* For a call that moves nothing itself. Its queue may be NULL. */
void ocl_begin(ocl_command *command, const char *function, cl_command_queue queue);

/* For one that may, and is timed. */
void ocl_begin_transfer(ocl_command *command, const char *function, cl_command_queue queue,
                        cl_bool blocking, OCL_EVENTS);

/* Whether it succeeded. */
bool ocl_returned(ocl_command *command, cl_int code);

/* The command reads, writes or maps this object. */
void ocl_involve(ocl_command *command, const ocl_memory *memory);

/* Each command ends in one of these three. A failed one is recorded with no bytes. */
void ocl_end(ocl_command *command, trace_action action, size_t bytes);
void ocl_end_copy(ocl_command *command, trace_memory from, trace_memory to, size_t bytes);
void ocl_end_hand_over(ocl_command *command, trace_action action, trace_kind storage, size_t bytes);

/* A further record: the command also makes the driver hand these bytes over. */
void ocl_also_hand_over(const ocl_command *command, trace_action action, trace_kind storage,
                        size_t bytes);

#endif
