/* A mark is an event that is signalled once, with what its commands need to live until then.
 *
 * An event may be reset only when it has been signalled and every wait for it has passed, and the
 * core lets go of fences sooner than that. So marks are counted, and recycled here. */
#ifndef ZCB_LEVEL_ZERO_MARKS_H
#define ZCB_LEVEL_ZERO_MARKS_H

#include <pthread.h>

#include "backends/level_zero/driver.h"
#include "util/list.h"

/* A mark keeps its purpose, so that there are no more lists than were ever needed at once. */
enum {
    ZCB_LEVEL_ZERO_MOST_GROUPS = 16,
    ZCB_MARK_ON_LIST = 0,
    /* Plus the ordinal. Its list is regular, and takes commands to a caller's command queue. */
    ZCB_MARK_ON_QUEUE = 1,
    /* Its list is immediate, and waits for a caller's event. */
    ZCB_MARK_AFTER_EVENT = ZCB_MARK_ON_QUEUE + ZCB_LEVEL_ZERO_MOST_GROUPS,
    ZCB_MARK_PURPOSES
};

typedef struct zcb_level_zero_mark {
    ze_event_handle_t event;
    uint32_t purpose;
    ze_command_list_handle_t list; /* made on first use */
    bool submitted;                /* its signal is, or was, on a queue */

    /* Under the set's lock. */
    size_t holders;
    struct zcb_level_zero_mark *awaited; /* held until this one is signalled */
    zcb_link link;
} zcb_level_zero_mark;

typedef struct zcb_level_zero_marks {
    pthread_mutex_t lock;
    struct zcb_level_zero_event_pool *pools; /* only the first has room */
    zcb_link unheld[ZCB_MARK_PURPOSES];      /* the longest unheld first */
} zcb_level_zero_marks;

void zcb_level_zero_init_marks(zcb_device *device);
/* Waits for those that are still to be signalled. */
void zcb_level_zero_destroy_marks(zcb_device *device);

/* One that is not signalled. Its commands may wait for `awaited`, which may be NULL. */
zcb_status zcb_level_zero_take_mark(zcb_device *device, uint32_t purpose,
                                    zcb_level_zero_mark *awaited, zcb_level_zero_mark **taken);
void zcb_level_zero_give_mark(zcb_device *device, zcb_level_zero_mark *given);

#endif
