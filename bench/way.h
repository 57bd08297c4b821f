/* One way to do a job: through zcbuf, or by hand. */
#ifndef BENCH_WAY_H
#define BENCH_WAY_H

#include "bench/driver.h"
#include "bench/job.h"
#include "bench/statistics.h"

typedef struct way way;

/* What tuning varies. */
typedef struct setting {
    unsigned groups; /* at most */
    unsigned bands;
} setting;

typedef struct way_steps {
    bool (*get_input)(way *self);
    bool (*get_others)(way *self); /* the output and the temporaries; may be NULL */

    /* The steps of a frame. Only `work` is on the clock; the steps beside it may be NULL. */
    bool (*begin_fill)(way *self, void **input);
    bool (*before_work)(way *self);
    bool (*work)(way *self);
    bool (*after_work)(way *self);
    /* For frames in flight: `work` in two halves, of which the second is for the oldest frame. */
    bool (*submit)(way *self);
    bool (*await)(way *self);
    const void *(*output)(const way *self);
    bool (*end_read)(way *self);

    bool (*explain)(way *self); /* copies zcbuf's account of its choices to the row; may be NULL */
    bool (*put_input)(way *self);
    void (*close)(way *self); /* at any point after a failure; frees the way */
} way_steps;

/* The start of each kind's own struct. */
struct way {
    const way_steps *steps;
    struct trial *trial;
    bench_row *row;
    bool banded;
    setting setting;
    uint64_t frames;
    bool holds_output; /* of the last frame, which the CPU reads after filling the next input */

    series spans, cycles;
    double total_cpu_us;
    double spent_us; /* in the race */
};

/* Each gives NULL when out of memory, and gets no buffers yet. */
way *zcbuf_way_create(bench_methods methods);
way *learning_way_create(void);
way *ring_way_create(bench_methods methods);
way *hand_way_create(const recipe *routes);
way *hand_ring_create(const recipe *routes);
way *upload_floor_create(const driver *api);
way *kernel_floor_create(const driver *api);

/* One slot of a hand-written ring, on the queue of that number. Its input keeps its bytes. */
way *hand_slot_create(const recipe *routes, size_t queue);

/* Fills in the row's choice for a buffer, which may be NULL. */
bool explain_choice(zcb_buffer *buffer, bench_choice *choice);

/* The items of each band but the last. */
uint32_t way_band_items(const way *self);

/* The launch for items first to end, with the buffers still to be filled in. */
batch way_batch(const way *self, void *queue, uint32_t first, uint32_t end);

#endif
