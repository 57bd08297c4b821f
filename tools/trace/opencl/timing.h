/* When commands ran, from their events. */
#ifndef TRACE_OPENCL_TIMING_H
#define TRACE_OPENCL_TIMING_H

#include "tools/trace/opencl/agent.h"

typedef struct ocl_times {
    uint64_t delay_ns; /* from the call to the command's start */
    uint64_t run_ns;
} ocl_times;

/* For a command that has ended. False, with a remark, if the driver would not say. */
bool ocl_read_times(cl_event event, ocl_times *times);

typedef struct ocl_unfinished {
    cl_event event;
    cl_command_queue queue;
    const void *storage[2]; /* of the memory objects that it uses */
    trace_slot slot;
    uint64_t bytes;
    uint64_t called_ns;
} ocl_unfinished;

/* Takes over one reference to the event, and adds the time to the slot once it is known. */
void ocl_time_later(const ocl_unfinished *command);

/* Takes the times of the commands that have ended. It never waits. */
void ocl_collect_times(void);

/* The same after a call that waited. Gives how much of it they spent copying. */
uint64_t ocl_collect_times_since(uint64_t begin_ns);

/* Gives up every event that is this handle, or may keep this queue or storage alive. */
void ocl_drop_events_of(const void *handle);

#endif
