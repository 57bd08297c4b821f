/* A walk under way, and the steps that it can take. */
#ifndef WALK_WALKER_H
#define WALK_WALKER_H

#include "dice.h"
#include "plot.h"
#include "tests/common/harness.h"
#include "walk.h"

enum {
    OWN_SLOTS = 4,
    MOST_USES = 3, /* in one GPU call */
    MOST_OPEN = 8,
    MOST_HOARDED = 64,
};

typedef struct slot {
    zcb_buffer *buffer; /* or NULL */
    zcb_desc desc;
    plot *ground; /* if it is wrapped */
    bool writable_pages;
    const walk_loan *loan; /* unless the walk made it */
    bool shared;           /* with other threads */
    bool lent;             /* to the GPU or under a fence, and not reclaimed */
} slot;

typedef enum party {
    PARTY_CPU,
    PARTY_OUTSIDE,
    PARTY_GPU,
} party;

/* An access, to which the walk may come back in a later step. */
typedef struct visit {
    slot *place;
    party who;
    void *queue;
    zcb_use use;
    bool worked;
} visit;

typedef struct walker {
    const walk_plan *plan;
    dice rolls;
    size_t step;
    bool tracing;
    slot slots[OWN_SLOTS + WALK_MOST_LOANS];
    slot *recent;
    visit open[MOST_OPEN];
    size_t open_count;
    atomic_size_t plots;
    zcb_buffer *hoard[MOST_HOARDED];
    size_t hoard_count;
} walker;

/* walk.c. Says what the step is about to do. */
void tell(const walker *self, const char *format, ...) PRINTF_LIKE(2);
void *random_queue(walker *self);

/* out_of_order.c. It lasts until the test ends. NULL if the device has no such queues. */
void *out_of_order_queue(void);

/* cap.c */
void step_hoard(walker *self);
void drop_hoard(walker *self);
void check_cap(const walker *self);

/* True if the status is the cap's refusal. The call must then work when it is made again. */
bool made_room(walker *self, zcb_status status);

/* rules.c. The status that docs/access.md gives this access, after those that are open. */
zcb_status predict(const visit *open, size_t open_count, const visit *next);

/* lives.c */
slot *random_slot(walker *self);
void give_up(walker *self, slot *place);
void step_release(walker *self);
void step_tend_pool(walker *self);
void step_look_round(walker *self);

/* accesses.c */
bool is_open(const walker *self, const slot *place);
void access_all(walker *self, slot *place, party who, zcb_access access);
void step_on_host(walker *self);
void step_on_gpu(walker *self);
void step_end(walker *self);
void step_frames(walker *self);

#endif
