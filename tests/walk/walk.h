/* A seeded random sequence of calls. Each read is checked against the byte-array model, and each
 * status against the rules of docs/access.md. A longer walk starts with the steps of a shorter one.
 *
 *   ZCBUF_TEST_SEED   by default it follows from the runtime and the configuration
 *   ZCBUF_TEST_STEPS  the length of each walk
 *   ZCBUF_TEST_TRACE  if set, each step is printed
 */
#ifndef WALK_WALK_H
#define WALK_WALK_H

#include <zcbuf/zcbuf.h>

enum {
    WALK_MOST_LOANS = 4
};

typedef struct walk_loan {
    zcb_buffer *buffer;
    uint8_t *outside_view; /* of a descriptor: how its producer reaches the buffer's bytes */
} walk_loan;

typedef struct walk_plan {
    zcb_device *device;
    uint64_t seed;
    size_t steps;
    void *queues[3]; /* no other thread's */
    size_t queue_count;
    bool mixes_methods; /* each buffer gets a policy or a method of its own */
    bool wraps_neatly;  /* only whole, writable cache lines: other kinds may take long proofs */

    /* Buffers with a model, which the walk uses beside its own. If other threads use them too, none
     * may be ZCB_CPU_AT_REST. */
    walk_loan loans[WALK_MOST_LOANS];
    size_t loan_count;
    bool among_threads;
} walk_plan;

/* On the rig's device, with no queues yet. */
walk_plan walk_plan_of(size_t usual_steps);

/* Gives the plan a new queue, until the test ends. */
void walk_add_queue(walk_plan *plan);

void walk(const walk_plan *plan);

#endif
