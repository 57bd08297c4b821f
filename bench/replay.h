/* Work that is recorded once and submitted for every frame, on an API that can. */
#ifndef BENCH_REPLAY_H
#define BENCH_REPLAY_H

#include "bench/rig.h"

typedef struct recording recording;

/* All of it is on the rig's first queue. */
typedef struct replayer {
    /* What is queued between these two takes the place of what was recorded before. Start makes
     * the recording if it is NULL, and every start that works takes a stop. */
    bool (*start)(bench_rig *rig, recording **work);
    bool (*stop)(bench_rig *rig, recording *work);
    void (*discard)(recording *work);

    /* By hand: what can be done ahead of a frame, and then its submission and the wait. */
    bool (*get_ready)(bench_rig *rig);
    bool (*run)(bench_rig *rig, recording *work);

    /* Through zcbuf: a whole bracket, which prepare may have begun. */
    void *(*handle_of)(const zcb_buffer *buffer);
    bool (*prepare)(bench_rig *rig, zcb_use *uses, size_t count);
    bool (*submit)(bench_rig *rig, recording *work, zcb_use *uses, size_t count);
} replayer;

#endif
