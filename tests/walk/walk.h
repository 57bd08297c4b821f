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
    WALK_MOST_LOANS = 4,
    WALK_MOST_QUEUES = 3,
};

typedef struct walk_loan {
    zcb_buffer *buffer;
    uint8_t *outside_view; /* of a descriptor: how its producer reaches the buffer's bytes */
} walk_loan;

typedef struct walk_plan {
    zcb_device *device;
    uint64_t seed;
    size_t steps;
    void *queues[WALK_MOST_QUEUES]; /* no other thread's */
    bool out_of_order[WALK_MOST_QUEUES];
    size_t queue_count;
    size_t max_bytes;   /* the cap of the device's pool, or 0 */
    bool mixes_methods; /* each buffer gets a policy or a method of its own */
    bool wraps_neatly;  /* whole, writable cache lines and no memfds: others may take long proofs */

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

/* The same with an out-of-order queue. False if the device has none. */
bool walk_add_out_of_order_queue(walk_plan *plan);

/* Gives the plan a new device, whose pool the walk will often find at its cap. */
void walk_cap_pool(walk_plan *plan);

void walk(const walk_plan *plan);

#endif
