/* Lists, command queues and fences.
 *
 * Commands may overlap unless a barrier parts them. One with no wait list waits for all before it;
 * one with a wait list waits for that alone. Either holds back all that follows. */
#include "backends/level_zero/backend.h"
#include "core/fence.h"

typedef zcb_level_zero_mark mark;

/* A handle may be reused, but only once its work is done, so it will do as an identity. The kind is
 * the purpose of the queue's marks. */
static zcb_queue queue_of(zcb_device *device, void *native, uint32_t kind)
{
    return (zcb_queue){.device = device, .native = native, .id = (uintptr_t)native, .kind = kind};
}

static bool is_list(const zcb_queue *queue)
{
    return queue->kind == ZCB_MARK_ON_LIST;
}

zcb_status zcb_level_zero_borrow_list(zcb_device *device, ze_command_list_handle_t list,
                                      zcb_queue *queue)
{
    if (!list)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the command list is NULL");
    ze_bool_t immediate;
    if (zcb_ze.is_immediate && zcb_ze.is_immediate(list, &immediate) == ZE_RESULT_SUCCESS &&
        !immediate)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "the command list is not immediate; record with zcb_level_zero_address, "
                        "and put zcb_level_zero_queue_begin and _end round each execution");
    ze_context_handle_t context;
    if (zcb_ze.context_of_list && zcb_ze.context_of_list(list, &context) == ZE_RESULT_SUCCESS &&
        context != zcb_level_zero_of(device)->context)
        return ZCB_FAIL(ZCB_ERR_WRONG_DEVICE,
                        "the command list belongs to another context than that of the device %s",
                        device->info.id);
    *queue = queue_of(device, list, ZCB_MARK_ON_LIST);
    return ZCB_OK;
}

zcb_status zcb_level_zero_borrow_queue(zcb_device *device, ze_command_queue_handle_t native,
                                       uint32_t ordinal, zcb_queue *queue)
{
    uint32_t groups = zcb_level_zero_of(device)->group_count;
    if (!native)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the command queue is NULL");
    if (ordinal >= groups)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the ordinal is %u, but %s has %u queue groups", ordinal,
                        device->info.id, groups);
    *queue = queue_of(device, native, ZCB_MARK_ON_QUEUE + ordinal);
    return ZCB_OK;
}

static zcb_status create_immediate(const zcb_level_zero *ze, ze_command_list_handle_t *list)
{
    ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                    .ordinal = ze->compute_ordinal,
                                    .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    ze_command_list_handle_t made;
    ZCB_TRY(ZCB_ZE(zeCommandListCreateImmediate, ze->context, ze->id, &desc, &made));
    *list = made;
    return ZCB_OK;
}

zcb_status zcb_level_zero_create_queue(zcb_device *device, zcb_queue *queue)
{
    ze_command_list_handle_t list;
    ZCB_TRY(create_immediate(zcb_level_zero_of(device), &list));
    *queue = queue_of(device, list, ZCB_MARK_ON_LIST);
    return ZCB_OK;
}

/* A batch that failed half way has left commands that no fence follows. */
void zcb_level_zero_destroy_queue(zcb_queue *queue)
{
    zcb_failure failure;
    zcb_keep_failure(&failure, ZCB_OK);
    zcb_level_zero_finish(queue);
    zcb_restore_failure(&failure);
    zcb_ze.zeCommandListDestroy(queue->native);
}

/* Each command is submitted as it is queued. */
zcb_status zcb_level_zero_flush(zcb_queue *queue)
{
    (void)queue;
    return ZCB_OK;
}

/* What goes on a queue in one piece, in this order. Each part may be missing. */
typedef struct batch {
    zcb_level_zero_commands *append;
    const void *context;
    ze_event_handle_t awaited; /* `signalled` then stands for this alone */
    mark *signalled;
} batch;

static zcb_status record(ze_command_list_handle_t list, batch work)
{
    if (work.append) {
        ZCB_TRY(ZCB_ZE(zeCommandListAppendBarrier, list, NULL, 0, NULL));
        ZCB_TRY(work.append(list, work.context));
    }
    if (!work.signalled)
        return ZCB_OK;
    return ZCB_ZE(zeCommandListAppendBarrier, list, work.signalled->event, work.awaited ? 1 : 0,
                  work.awaited ? &work.awaited : NULL);
}

static zcb_status append_to_list(const zcb_queue *queue, batch work)
{
    pthread_mutex_t *lock = &zcb_level_zero_of(queue->device)->own_list_lock;
    if (queue->native != queue->device->own_queue.native)
        return record(queue->native, work);
    pthread_mutex_lock(lock);
    zcb_status status = record(queue->native, work);
    pthread_mutex_unlock(lock);
    return status;
}

static zcb_status empty_list_of(const zcb_level_zero *ze, mark *owner)
{
    if (owner->list)
        return ZCB_ZE(zeCommandListReset, owner->list);
    ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                   .commandQueueGroupOrdinal = owner->purpose - ZCB_MARK_ON_QUEUE};
    ze_command_list_handle_t made;
    ZCB_TRY(ZCB_ZE(zeCommandListCreate, ze->context, ze->id, &desc, &made));
    owner->list = made;
    return ZCB_OK;
}

static zcb_status execute_on_queue(const zcb_queue *queue, batch work)
{
    mark *owner = work.signalled;
    ZCB_TRY(empty_list_of(zcb_level_zero_of(queue->device), owner));
    ZCB_TRY(record(owner->list, work));
    ZCB_TRY(ZCB_ZE(zeCommandListClose, owner->list));
    return ZCB_ZE(zeCommandQueueExecuteCommandLists, queue->native, 1, &owner->list, NULL);
}

/* Submits the batch with a mark. The caller holds that in *kept, unless `kept` is NULL. */
static zcb_status submit(const zcb_queue *queue, batch work, mark *awaited, mark **kept)
{
    ZCB_TRY(zcb_level_zero_take_mark(queue->device, queue->kind, awaited, &work.signalled));
    work.awaited = awaited ? awaited->event : NULL;
    zcb_status status =
        is_list(queue) ? append_to_list(queue, work) : execute_on_queue(queue, work);
    work.signalled->submitted = status == ZCB_OK;
    if (status == ZCB_OK && kept)
        *kept = work.signalled;
    else
        zcb_level_zero_give_mark(queue->device, work.signalled);
    return status;
}

zcb_status zcb_level_zero_enqueue(zcb_queue *queue, zcb_level_zero_commands *append,
                                  const void *context)
{
    batch work = {.append = append, .context = context};
    return is_list(queue) ? append_to_list(queue, work) : submit(queue, work, NULL, NULL);
}

/* For when no mark can be had. An older loader has no way to wait for a list. */
static bool finish_without_mark(const zcb_queue *queue)
{
    if (!is_list(queue))
        return zcb_ze.zeCommandQueueSynchronize(queue->native, UINT64_MAX) == ZE_RESULT_SUCCESS;
    return zcb_ze.synchronize_list &&
           zcb_ze.synchronize_list(queue->native, UINT64_MAX) == ZE_RESULT_SUCCESS;
}

zcb_status zcb_level_zero_finish(zcb_queue *queue)
{
    mark *end;
    zcb_status status = submit(queue, (batch){0}, NULL, &end);
    if (status != ZCB_OK)
        return finish_without_mark(queue) ? ZCB_OK : status;
    status = ZCB_ZE(zeEventHostSynchronize, end->event, UINT64_MAX);
    /* Then it was only the wait that failed, and the caller is about to free what is in use. */
    if (status == ZCB_ERR_NO_MEMORY)
        status = ZCB_ZE(zeEventHostSynchronize, end->event, UINT64_MAX);
    zcb_level_zero_give_mark(queue->device, end);
    return status;
}

zcb_status zcb_level_zero_signal(zcb_queue *queue, zcb_fence *fence)
{
    mark *end;
    ZCB_TRY(submit(queue, (batch){0}, NULL, &end));
    fence->event = end;
    return ZCB_OK;
}

/* A list of the mark's own is all that ever waits for the caller's event. So that need not be
 * visible to the host, and is the caller's again once the fence has been seen to pass. */
zcb_status zcb_level_zero_follow(zcb_fence *fence, void *event)
{
    mark *after;
    ZCB_TRY(zcb_level_zero_take_mark(fence->device, ZCB_MARK_AFTER_EVENT, NULL, &after));
    fence->event = after;
    if (!after->list)
        ZCB_TRY(create_immediate(zcb_level_zero_of(fence->device), &after->list));
    ZCB_TRY(record(after->list, (batch){.awaited = event, .signalled = after}));
    after->submitted = true;
    return ZCB_OK;
}

zcb_status zcb_level_zero_order(zcb_queue *queue, zcb_fence *fence)
{
    return submit(queue, (batch){0}, fence->event, NULL);
}

zcb_status zcb_level_zero_wait(zcb_fence *fence, bool block)
{
    const mark *end = fence->event;
    if (block)
        return ZCB_ZE(zeEventHostSynchronize, end->event, UINT64_MAX);
    ze_result_t code = zcb_ze.zeEventQueryStatus(end->event);
    return code == ZE_RESULT_NOT_READY ? ZCB_TIMEOUT
                                       : zcb_level_zero_check("zeEventQueryStatus", code);
}

void zcb_level_zero_drop(zcb_fence *fence, bool for_good)
{
    (void)for_good;
    if (fence->event)
        zcb_level_zero_give_mark(fence->device, fence->event);
    fence->event = NULL;
}
