/* One timed round under one method: an input frame, one with reuse, and an output frame. */
#ifndef ZCB_CORE_TIMED_ROUND_H
#define ZCB_CORE_TIMED_ROUND_H

#include "core/device.h"
#include "core/fit.h"

/* What all rounds share. */
typedef struct zcb_track {
    zcb_queue queue;
    zcb_block *scratch; /* device memory: the kernel's other end */
    unsigned rounds_played;
} zcb_track;

typedef struct zcb_buffer_pair {
    zcb_buffer *input;
    zcb_buffer *output;
} zcb_buffer_pair;

/* Fails if the output is not what went in. */
zcb_status zcb_play_round(zcb_track *track, zcb_buffer_pair pair, double ns[ZCB_LAPS]);

#endif
