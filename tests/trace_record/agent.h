/* Stands where a driver's call would be, and records it. */
#ifndef TRACE_RECORD_AGENT_H
#define TRACE_RECORD_AGENT_H

#include "tools/trace/record/recorder.h"

/* The tests of places pass the line that should be found as the number of bytes. */
trace_slot agent_copy(int bytes);
trace_slot agent_call(trace_kind kind, int bytes);

#define AGENT_COPY                                                                                 \
    ((trace_kind){                                                                                 \
        .action = TRACE_COPY_TO_DEVICE, .memory = TRACE_PAGEABLE, .device = TRACE_NO_DEVICE})

#endif
