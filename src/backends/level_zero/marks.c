#include "backends/level_zero/marks.h"

#include <stdlib.h>

#include "backends/level_zero/backend.h"

enum {
    POOL_EVENTS = 64,
    /* Enough to find one in the steady state, without polling all of a deep queue's. */
    MOST_POLLS = 8,
};

typedef zcb_level_zero_mark mark;

typedef struct zcb_level_zero_event_pool {
    struct zcb_level_zero_event_pool *next;
    ze_event_pool_handle_t handle;
    uint32_t used;
    mark marks[POOL_EVENTS];
} event_pool;

void zcb_level_zero_init_marks(zcb_device *device)
{
    zcb_level_zero_marks *set = &zcb_level_zero_of(device)->marks;
    pthread_mutex_init(&set->lock, NULL);
    for (size_t i = 0; i < ZCB_MARK_PURPOSES; i++)
        zcb_list_init(&set->unheld[i]);
}

static void destroy_pool(event_pool *pool)
{
    for (const mark *each = pool->marks; each < pool->marks + pool->used; each++) {
        if (each->list)
            zcb_ze.zeCommandListDestroy(each->list);
        zcb_ze.zeEventDestroy(each->event);
    }
    zcb_ze.zeEventPoolDestroy(pool->handle);
    free(pool);
}

void zcb_level_zero_destroy_marks(zcb_device *device)
{
    zcb_level_zero_marks *set = &zcb_level_zero_of(device)->marks;
    for (const event_pool *pool = set->pools; pool; pool = pool->next) {
        for (const mark *each = pool->marks; each < pool->marks + pool->used; each++) {
            if (each->submitted)
                zcb_ze.zeEventHostSynchronize(each->event, UINT64_MAX);
        }
    }
    while (set->pools) {
        event_pool *pool = set->pools;
        set->pools = pool->next;
        destroy_pool(pool);
    }
    pthread_mutex_destroy(&set->lock);
}

static zcb_status add_pool(zcb_level_zero *ze)
{
    event_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return ZCB_OUT_OF_MEMORY();
    ze_event_pool_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                 .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                 .count = POOL_EVENTS};
    zcb_status status = ZCB_ZE(zeEventPoolCreate, ze->context, &desc, 1, &ze->id, &pool->handle);
    if (status != ZCB_OK) {
        free(pool);
        return status;
    }
    pool->next = ze->marks.pools;
    ze->marks.pools = pool;
    return ZCB_OK;
}

static zcb_status create(zcb_level_zero *ze, mark **made)
{
    if (!ze->marks.pools || ze->marks.pools->used == POOL_EVENTS)
        ZCB_TRY(add_pool(ze));
    event_pool *pool = ze->marks.pools;
    /* With less than the host's scope, results could stay in the GPU's caches. */
    ze_event_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
                            .index = pool->used,
                            .signal = ZE_EVENT_SCOPE_FLAG_HOST,
                            .wait = ZE_EVENT_SCOPE_FLAG_HOST};
    ZCB_TRY(ZCB_ZE(zeEventCreate, pool->handle, &desc, &pool->marks[pool->used].event));
    *made = &pool->marks[pool->used++];
    return ZCB_OK;
}

static void let_go(zcb_level_zero_marks *set, mark *held)
{
    if (held && --held->holders == 0)
        zcb_list_append(&set->unheld[held->purpose], &held->link);
}

static bool renew(zcb_level_zero_marks *set, mark *old)
{
    if (old->submitted && (zcb_ze.zeEventQueryStatus(old->event) != ZE_RESULT_SUCCESS ||
                           zcb_ze.zeEventHostReset(old->event) != ZE_RESULT_SUCCESS))
        return false;
    old->submitted = false;
    let_go(set, old->awaited);
    return true;
}

/* Those that are busy go to the back, so that a queue that is held up hides no others. */
static mark *recycle(zcb_level_zero_marks *set, zcb_link *unheld)
{
    const mark *first_busy = NULL;
    for (int polls = 0; polls < MOST_POLLS && !zcb_list_empty(unheld); polls++) {
        mark *oldest = ZCB_OWNER(unheld->next, mark, link);
        if (oldest == first_busy)
            break;
        zcb_list_remove(&oldest->link);
        if (renew(set, oldest))
            return oldest;
        zcb_list_append(unheld, &oldest->link);
        first_busy = first_busy ? first_busy : oldest;
    }
    return NULL;
}

zcb_status zcb_level_zero_take_mark(zcb_device *device, uint32_t purpose, mark *awaited,
                                    mark **taken)
{
    zcb_level_zero *ze = zcb_level_zero_of(device);
    pthread_mutex_lock(&ze->marks.lock);
    *taken = recycle(&ze->marks, &ze->marks.unheld[purpose]);
    zcb_status status = *taken ? ZCB_OK : create(ze, taken);
    if (status == ZCB_OK) {
        (*taken)->purpose = purpose;
        (*taken)->holders = 1;
        (*taken)->awaited = awaited;
        if (awaited)
            awaited->holders++;
    }
    pthread_mutex_unlock(&ze->marks.lock);
    return status;
}

void zcb_level_zero_give_mark(zcb_device *device, mark *given)
{
    zcb_level_zero_marks *set = &zcb_level_zero_of(device)->marks;
    pthread_mutex_lock(&set->lock);
    let_go(set, given);
    pthread_mutex_unlock(&set->lock);
}
