/* Matches the copies that the device reports with the calls that caused them, by CUPTI's
 * correlation id, so that each byte counts once: in its call if that told of it, or else here. */
#ifndef TRACE_CUDA_PENDING_H
#define TRACE_CUDA_PENDING_H

#include "tools/trace/cuda/forms.h"
#include "tools/trace/record/recorder.h"

/* How many correlation ids a call is remembered for. A later report adds no time and no origin. */
#define CUDA_PENDING_CALLS 16384

/* Bytes that moved, as an activity record tells of them. */
typedef struct cuda_move {
    trace_action action;
    trace_memory memory;
    uint16_t device;
    uint64_t bytes;
    uint64_t begin_ns; /* both 0 if the device had not finished */
    uint64_t end_ns;
    bool from_graph;
} cuda_move;

/* The device may report a copy before its call has returned, so a call is announced first. */
void cuda_pending_begin(uint32_t id);

/* `slots` are those of the works in `facts`, which is empty if the call did nothing. */
void cuda_pending_end(uint32_t id, const trace_call *call, const cuda_facts *facts,
                      const trace_slot *slots);

void cuda_pending_report(uint32_t id, const cuda_move *move);

/* The id of the latest transfer between host and device if it has not been reported, else 0. */
uint32_t cuda_pending_unreported(void);

/* Counts bytes that no call has counted. */
void cuda_count_move(const char *function, trace_origin origin, const cuda_move *move);

#endif
