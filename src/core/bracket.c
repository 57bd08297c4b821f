#include "core/bracket.h"

#include "core/error.h"
#include "core/pending.h"
#include "util/hot.h"

static const char *party_name(zcb_party party)
{
    static const char *const names[] = {
        [ZCB_PARTY_CPU] = "CPU", [ZCB_PARTY_OUTSIDE] = "outside", [ZCB_PARTY_GPU] = "GPU"};
    return names[party];
}

static const char *access_name(zcb_access access)
{
    return access == ZCB_READ ? "read" : "write";
}

ZCB_HOT zcb_status zcb_bracket_from_use(const zcb_use *use, zcb_party party, zcb_bracket *bracket)
{
    if (!use)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the use is NULL");
    const zcb_buffer *buffer = use->buffer;
    ZCB_TRY(zcb_check_buffer(buffer));
    if (use->token)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the use is already open, or was not set up with ZCB_USE; "
                                         "end it before it begins again");
    if (use->reserved[0] | use->reserved[1] | use->reserved[2] | use->reserved[3])
        return ZCB_FAIL(ZCB_ERR_INVALID, "zcb_use.reserved is not zero; set it up with ZCB_USE");
    if (use->access < ZCB_READ || use->access > ZCB_OVERWRITE)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "the access is %d, but must be ZCB_READ, ZCB_WRITE or ZCB_OVERWRITE",
                        (int)use->access);
    if (use->access != ZCB_READ && party != ZCB_PARTY_OUTSIDE && buffer->need.flags & ZCB_READ_ONLY)
        return ZCB_FAIL(ZCB_ERR_BAD_MEMORY, "a %s write was asked of a read-only buffer",
                        party_name(party));
    *bracket = (zcb_bracket){.party = party, .access = use->access};
    return zcb_layout_range(&buffer->layout, use, &bracket->area);
}

ZCB_HOT zcb_status zcb_check_not_failed(const zcb_buffer *buffer)
{
    if (!buffer->failed)
        return ZCB_OK;
    return ZCB_FAIL_DRIVER(ZCB_ERR_DRIVER, buffer->failure_code,
                           "queued work on the buffer failed, so its bytes are unknown; release "
                           "it (%s)",
                           buffer->failure ? buffer->failure : "no memory for the cause");
}

/* What to do about the conflict, or NULL if there is none. */
static const char *clash(const zcb_buffer *buffer, const zcb_bracket *open, const zcb_bracket *next)
{
    bool both_read = open->access == ZCB_READ && next->access == ZCB_READ;
    if ((open->party == ZCB_PARTY_GPU) != (next->party == ZCB_PARTY_GPU)) {
        if (!both_read)
            return "end that first";
        return buffer->need.flags & ZCB_CONCURRENT_READS
                   ? NULL
                   : "end that first, or make the buffer with ZCB_CONCURRENT_READS";
    }
    if (both_read)
        return NULL;
    if (open->queue != next->queue)
        return "it is on another queue, so end that first";
    return zcb_areas_overlap(open->area, next->area) ? "their ranges overlap" : NULL;
}

zcb_status zcb_bracket_flush(zcb_buffer *buffer, zcb_bracket *bracket)
{
    zcb_queue queue = {.device = buffer->device, .native = bracket->queue};
    if (bracket->unflushed)
        ZCB_TRY(buffer->device->backend->flush(&queue));
    bracket->unflushed = false;
    return ZCB_OK;
}

ZCB_HOT zcb_status zcb_bracket_flush_others(zcb_buffer *buffer, const void *queue)
{
    for (size_t i = 0; i < buffer->open.count; i++) {
        if (buffer->open.items[i].queue != queue)
            ZCB_TRY(zcb_bracket_flush(buffer, &buffer->open.items[i]));
    }
    return ZCB_OK;
}

ZCB_HOT zcb_status zcb_bracket_admit(zcb_buffer *buffer, const zcb_bracket *bracket)
{
    for (size_t i = 0; i < buffer->open.count; i++) {
        const zcb_bracket *open = &buffer->open.items[i];
        const char *remedy = clash(buffer, open, bracket);
        if (remedy)
            return ZCB_FAIL(ZCB_ERR_CONFLICT, "the %s %s conflicts with an open %s %s: %s",
                            party_name(bracket->party), access_name(bracket->access),
                            party_name(open->party), access_name(open->access), remedy);
    }
    if (!ZCB_ARRAY_RESERVE(buffer->open, buffer->open.count + 1))
        return ZCB_OUT_OF_MEMORY();
    ZCB_TRY(zcb_pending_reserve(buffer));
    return zcb_check_not_failed(buffer);
}

ZCB_HOT uint64_t zcb_bracket_open(zcb_buffer *buffer, const zcb_bracket *bracket)
{
    zcb_bracket *open = &buffer->open.items[buffer->open.count++];
    *open = *bracket;
    open->token = ++buffer->last_serial;
    return open->token;
}

ZCB_HOT zcb_status zcb_bracket_find(const zcb_use *use, zcb_party party, zcb_bracket **bracket)
{
    zcb_buffer *buffer = use->buffer;
    for (size_t i = 0; i < buffer->open.count; i++) {
        *bracket = &buffer->open.items[i];
        if ((*bracket)->token != use->token)
            continue;
        if ((*bracket)->party == party)
            return ZCB_OK;
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "unbalanced bracket: the use began as %s access, not as %s access",
                        party_name((*bracket)->party), party_name(party));
    }
    return ZCB_FAIL(ZCB_ERR_INVALID,
                    "unbalanced bracket: the use is not open; it never began, or has ended");
}

ZCB_HOT void zcb_bracket_close(zcb_use *use, zcb_bracket *bracket)
{
    zcb_buffer *buffer = use->buffer;
    *bracket = buffer->open.items[--buffer->open.count];
    use->token = 0;
    use->data = NULL;
}
