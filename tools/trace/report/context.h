/* What a site's neighbours say about it. The program marks no frames, so all is from the tallies.
 */
#ifndef TRACE_REPORT_CONTEXT_H
#define TRACE_REPORT_CONTEXT_H

#include "tools/trace/report/tally.h"

/* Fewer repeats than this may well be set-up, such as a ring of four buffers. */
#define FEWEST_FRAMES 5

#define MOST_IMPORTS_NAMED 3

/* Calls that repeat together, with at least a kernel and a blocking call each time round. */
typedef struct frame_loop {
    uint64_t frames;
    uint64_t steady_ns; /* that they take, at the pace of those after the first */
    uint64_t copy_cost_ns;
    uint64_t lone_submissions; /* of one kernel on imported memory */
    uint64_t mapped_launches;  /* of kernels that lack TRACE_NEVER_MAPPED */
    bool returns_data;
} frame_loop;

typedef struct process_activity {
    trace_tally kernels;
    uint64_t blocking_calls;
} process_activity;

typedef struct site_context {
    size_t call;            /* equal for one place, function and action, in any process */
    const frame_loop *loop; /* in every frame of which the call is made, or NULL */
    /* Where its memory may have come from. NULL after the last, and at once if too many fit. */
    const trace_site *imports[MOST_IMPORTS_NAMED];
} site_context;

typedef struct run_context {
    site_context *sites;
    process_activity *processes;
    frame_loop *loops;
    size_t loop_count;
} run_context;

/* False if memory ran out. It must be freed either way. */
bool context_create(const trace_run *run, run_context *context);
void context_free(run_context *context);

/* Needs each site's `call`, and sets its `loop`. False if memory ran out. */
bool context_find_loops(const trace_run *run, run_context *context);

/* Whether there is about one for each frame, or more. A warm-up frame may lack its own. */
static inline bool fills_frames(uint64_t count, uint64_t frames)
{
    return count >= minus(frames, greater(1, frames / 10));
}

#endif
