/* Buffers that learn together, because they meet in GPU brackets. A study cuts their brackets into
 * frames for its search: a frame is over when a subject that the GPU has had comes back to it from
 * the CPU. Its lock is taken last, after a buffer's. */
#ifndef ZCB_CORE_STUDY_H
#define ZCB_CORE_STUDY_H

#include <stddef.h>

#include "core/search.h"

typedef struct zcb_study zcb_study;

/* A buffer's place in a study. The slots of a ring have the same two. */
typedef struct zcb_seat {
    zcb_study *study;
    zcb_subjects subject;
} zcb_seat;

/* What a buffer is to do. */
typedef struct zcb_orders {
    bool mirror;
    bool searching; /* so a twin is worth keeping */
    bool settled;
    bool timed;
} zcb_orders;

/* Takes a new seat, in a new study if `study` is NULL or full. False for want of memory. */
bool zcb_study_join(zcb_study *study, bool mirror_first, zcb_seat *seat);
void zcb_study_share_seat(zcb_seat seat);

/* The study goes with its last buffer. */
void zcb_study_leave(zcb_seat seat);

/* A bracket calls the first for each of its buffers that comes from the CPU, and then the second
 * for all of them. */
void zcb_study_return(zcb_seat seat);
zcb_orders zcb_study_begin(zcb_seat seat);

/* The clock runs while any timed use has begun and not finished. */
void zcb_study_start_clock(zcb_seat seat, uint64_t now);
void zcb_study_stop_clock(zcb_seat seat, uint64_t now);

/* The frame's time does not stand for its views, or its work outlasted a wait. */
void zcb_study_spoil(zcb_seat seat);
void zcb_study_overrun(zcb_seat seat);

/* There is no twin to be had, so the subject stays shared. */
void zcb_study_forgo_mirror(zcb_seat seat);

/* For a use that has ended, with what the CPU waited for the buffer since the one before. */
zcb_orders zcb_study_end(zcb_seat seat, bool timed, bool came_from_cpu, uint64_t waited_ns);

/* Appends how far the study is, for a buffer that now has this view. */
void zcb_study_explain(zcb_seat seat, bool mirrored, char *text, size_t capacity);

#endif
