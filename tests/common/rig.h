/* The device under test, and whatever else a test borrows and the rig gives back after it. */
#ifndef COMMON_RIG_H
#define COMMON_RIG_H

#include "native.h"
#include "support/runner.h"

typedef struct test_rig {
    zcb_device *device;
    zcb_device_info info;
    const native_api *native;
    void *context;
    runner *runner;
    void *queue;
    void *other_queue;
    bool one_queue; /* the driver has no more, so those two and zcbuf's own are the same */
} test_rig;

extern test_rig rig;

void rig_open(void);
void rig_close(void);

/* After a test: checks what kernels have read, undoes the rest, and checks that nothing is left. */
void rig_tidy(void);

/* After a failure: drops all that the test had. False if this process cannot go on. */
bool rig_abandon(void);

/* Has `undo` called after the test, latest first, unless `keep` takes it back. */
void defer(void (*undo)(void *), void *thing);
void keep(const void *thing);

/* A device with its own pool, on the context of the rig's queues unless another is given. */
zcb_device *another_device(const zcb_options *options);
zcb_device *device_on(void *context, const zcb_options *options);
void close_device(void *device);

/* A second context on the same hardware, and a queue in it. */
void *foreign_context(void);
void *foreign_queue(void *context);

/* Whether zcbuf sees one queue in the two. */
bool is_same_queue(const void *a, const void *b);

/* On Vulkan, only the rig's own two have a timeline for native->end_at_event. */
bool can_end_at_event(const void *queue);

zcb_counters counters_of(zcb_device *device);

size_t page_size(void);

/* Fresh pages that hold a pattern, between two that fault when touched. */
uint8_t *pages(size_t size);

/* Sets a variable until the test ends. */
void set_variable(const char *name, const char *value);

#endif
