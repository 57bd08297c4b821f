#include "core/place.h"

#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "util/numbers.h"

/* One attempt at a method. A refusal is the proof's word against it; a failure is the driver's. */
typedef struct attempt {
    zcb_buffer *buffer;
    const zcb_mapping *mapping;
    zcb_method *method;
    const char *refusal;
    int driver_code; /* behind the refusal */
} attempt;

static zcb_memory callers_memory(const attempt *try)
{
    return (zcb_memory){.cpu = try->buffer->fixed_address,
                        .size = try->buffer->layout.size,
                        .read_only = !try->mapping->writable};
}

static zcb_status import(const attempt *try, const zcb_method *method, zcb_memory memory)
{
    zcb_buffer *buffer = try->buffer;
    zcb_block **host = &buffer->place.host;
    if (buffer->descriptor)
        *host = zcb_descriptor_take_import(buffer->device, buffer->descriptor, method, &memory);
    if (!*host) {
        ZCB_TRY(zcb_block_import(buffer->device, method, memory, host));
        bool known_to_driver = method->import && !(method->traits & ZCB_TRAIT_DETOUR);
        zcb_count(&buffer->device->totals.imports, known_to_driver ? 1 : 0);
    }
    (*host)->offset = (uintptr_t)buffer->fixed_address - (uintptr_t)memory.cpu;
    return ZCB_OK;
}

zcb_status zcb_place_staging(zcb_buffer *buffer)
{
    zcb_device *device = buffer->device;
    const zcb_method *staging = &device->staging;
    bool too_slow_to_read =
        staging->traits & ZCB_TRAIT_CPU_UNCACHED && buffer->need.cpu_use != ZCB_CPU_FILLS;
    if (staging->name && !too_slow_to_read &&
        zcb_pool_take(device, staging, buffer->layout.size, &buffer->place.host) == ZCB_OK)
        return ZCB_OK;
    return zcb_pool_take(device, &device->plain, buffer->layout.size, &buffer->place.host);
}

static zcb_status pin_or_borrow(const attempt *try)
{
    const zcb_device *device = try->buffer->device;
    const zcb_method *staging = &device->staging;
    /* Where pinning is an import that may keep a shadow, the driver may write all that it spans. */
    bool delicate = try->buffer->layout.has_gaps || !try->mapping->writable;
    if (staging->import && !try->buffer->need.dma_buf &&
        !(delicate && staging->traits & ZCB_TRAIT_EXCLUSIVE) &&
        import(try, staging, callers_memory(try)) == ZCB_OK)
        return ZCB_OK;
    return import(try, &device->plain, callers_memory(try));
}

zcb_status zcb_place_twin(const zcb_buffer *buffer, zcb_block **twin)
{
    const zcb_method *method =
        buffer->need.pointer_twin ? buffer->need.pointer_twin : &buffer->device->twin;
    return zcb_pool_take(buffer->device, method, buffer->layout.size, twin);
}

static zcb_status make_mirror(attempt *try)
{
    zcb_buffer *buffer = try->buffer;
    zcb_device *device = buffer->device;
    ZCB_TRY(zcb_proof_for(device, try->method, (zcb_memory_class){0}, &buffer->place.proof));
    ZCB_TRY(zcb_place_twin(buffer, &buffer->place.twin));
    if (try->mapping)
        return pin_or_borrow(try);
    if (buffer->need.flow == ZCB_GPU_ONLY && !(buffer->need.flags & ZCB_FIXED_ADDRESS))
        return ZCB_OK;
    return zcb_place_staging(buffer);
}

/* Sets the refusal unless the method is fit for such memory. `must_share` is for memory that a
 * driver's own copies would harm. */
static zcb_status consult_proof(attempt *try, zcb_memory_class of, bool must_share)
{
    const zcb_need *need = &try->buffer->need;
    const zcb_proof *proof;
    of.dma_buf = need->dma_buf && of.kind == ZCB_MEMORY_DEVICE;
    ZCB_TRY(zcb_proof_for(try->buffer->device, try->method, of, &proof));
    try->buffer->place.proof = proof;
    bool may_do_without = !must_share && need->policy != ZCB_MUST_SHARE &&
                          (need->named || proof->verdict == ZCB_UNKNOWN);
    bool fit =
        proof->verdict == ZCB_SHARED || (may_do_without && proof->verdict != ZCB_UNAVAILABLE);
    try->refusal = fit ? NULL : proof->reason;
    try->driver_code = proof->driver_code;
    return ZCB_OK;
}

static zcb_status allocate_shared(attempt *try)
{
    zcb_buffer *buffer = try->buffer;
    ZCB_TRY(consult_proof(try, (zcb_memory_class){0}, false));
    if (try->refusal)
        return ZCB_OK;
    return zcb_pool_take(buffer->device, try->method, buffer->layout.size, &buffer->place.host);
}

/* Grows a range to the device's alignment at both ends. That stays within its pages. */
static zcb_memory widened(zcb_memory memory, size_t alignment)
{
    size_t head = (uintptr_t)memory.cpu % alignment;
    memory.cpu -= head;
    memory.size = zcb_round_up(head + memory.size, alignment);
    return memory;
}

/* What rules a range out before any proof. */
static const char *objection_to(const attempt *try, const zcb_memory *memory)
{
    const zcb_buffer *buffer = try->buffer;
    const zcb_method *method = try->method;
    if (method->traits & ZCB_TRAIT_UPKEEP_AT_FLUSH) {
        if (buffer->layout.has_gaps)
            return "the bytes between the rows are not the buffer's, and its cache upkeep could "
                   "undo writes to them";
        if (buffer->need.misaligned)
            return "an aligned range would take in bytes that are not the buffer's";
    }
    bool by_address = buffer->device->gives_addresses || method->traits & ZCB_TRAIT_POINTER_ONLY;
    if (buffer->need.dma_buf && by_address && !(method->traits & ZCB_TRAIT_PINS) &&
        buffer->device->info.kind != ZCB_DEVICE_CPU)
        return "a GPU cannot fault in the mapping of a dma-buf";
    return method->objection ? method->objection(buffer->device, memory, try->mapping->kind) : NULL;
}

static zcb_status wrap_shared(attempt *try)
{
    const zcb_buffer *buffer = try->buffer;
    const zcb_device *device = buffer->device;
    size_t page = zcb_page_size();
    zcb_memory exact = callers_memory(try);
    zcb_memory wide = widened(exact, zcb_min(device->info.alignment, page));
    zcb_memory_kind kind = try->mapping->kind;
    /* Only a method with hand-overs can have a shadow, and write it back. */
    bool delicate = buffer->need.dma_buf ||
                    (try->method->to_cpu && (buffer->layout.has_gaps || exact.read_only));
    bool by_address = device->gives_addresses || try->method->traits & ZCB_TRAIT_POINTER_ONLY;

    try->refusal = objection_to(try, &exact);
    if (try->refusal)
        return ZCB_OK;
    if (!buffer->need.misaligned || by_address) {
        const zcb_memory *like = buffer->need.misaligned ? &wide : &exact;
        ZCB_TRY(consult_proof(try, zcb_classify(like, kind, page), delicate));
        if (!try->refusal)
            return import(try, try->method, exact);
        if (!(buffer->need.flags & ZCB_ACCEPT_OFFSET) || by_address ||
            try->method->traits & ZCB_TRAIT_UPKEEP_AT_FLUSH)
            return ZCB_OK;
    }
    ZCB_TRY(consult_proof(try, zcb_classify(&wide, kind, page), true));
    if (!try->refusal &&
        (buffer->place.proof->needs_upkeep || (uintptr_t)wide.cpu % device->info.alignment != 0))
        try->refusal = "an aligned range would take in bytes that are not the buffer's, and this "
                       "device could disturb them";
    return try->refusal ? ZCB_OK : import(try, try->method, wide);
}

static zcb_status import_dma_buf(attempt *try)
{
    const zcb_buffer *buffer = try->buffer;
    const zcb_descriptor *descriptor = buffer->descriptor;
    const zcb_method *method = try->method;
    zcb_memory whole = {.cpu = descriptor->map_error ? NULL : descriptor->pages.start,
                        .size = descriptor->file.size,
                        .read_only = !descriptor->file.writable,
                        .fd = descriptor->fd};
    if (zcb_descriptor_offset(buffer) && !(buffer->need.flags & ZCB_ACCEPT_OFFSET) &&
        !buffer->device->gives_addresses && !(method->traits & ZCB_TRAIT_POINTER_ONLY))
        try->refusal =
            "its handle starts where the dma-buf does, so an offset takes ZCB_ACCEPT_OFFSET";
    else if (method->objection)
        try->refusal = method->objection(buffer->device, &whole, ZCB_MEMORY_DEVICE);
    if (!try->refusal)
        ZCB_TRY(consult_proof(try, (zcb_memory_class){0}, false));
    if (try->refusal)
        return ZCB_OK;
    ZCB_TRY(import(try, method, whole));
    /* With no mapping, there was no address to reckon it from. */
    buffer->place.host->offset = zcb_descriptor_offset(buffer);
    return ZCB_OK;
}

static zcb_status try_method(attempt *try)
{
    if (try->method->traits & ZCB_TRAIT_DMA_BUF)
        return import_dma_buf(try);
    if (try->method->traits & ZCB_TRAIT_MIRROR)
        return make_mirror(try);
    return try->mapping ? wrap_shared(try) : allocate_shared(try);
}

bool zcb_import_can_be_kept(const zcb_buffer *buffer)
{
    const zcb_placement *place = &buffer->place;
    if (!buffer->descriptor || !place->host)
        return false;
    /* A driver's shadow would go stale while others write. */
    const zcb_method *method = place->host->region->method;
    return place->twin || !method->to_cpu || method->traits & ZCB_TRAIT_DMA_BUF ||
           place->proof->verdict == ZCB_SHARED;
}

static void give_blocks_back(zcb_buffer *buffer, bool reusable)
{
    if (reusable && zcb_import_can_be_kept(buffer))
        zcb_descriptor_keep_import(buffer->device, buffer->descriptor, buffer->place.host);
    else
        zcb_pool_give(buffer->device, buffer->place.host, reusable);
    zcb_pool_give(buffer->device, buffer->place.twin, reusable);
    buffer->place.host = buffer->place.twin = NULL;
}

void zcb_unplace(zcb_buffer *buffer, bool reusable)
{
    give_blocks_back(buffer, reusable);
    free(buffer->place.failures);
    buffer->place.failures = NULL;
}

static void list_reasons(const zcb_buffer *buffer, size_t first, size_t stop, char *text,
                         size_t capacity)
{
    for (size_t i = first; i < stop; i++) {
        const zcb_candidate *candidate = &buffer->place.ranking.candidates[i];
        const zcb_method *method = &buffer->device->methods[candidate->method];
        bool beside_the_point = method->traits & ZCB_TRAIT_DMA_BUF
                                    ? !buffer->need.dma_buf
                                    : buffer->need.wrapped && !zcb_can_wrap(method);
        if (candidate->reason && (buffer->need.named || !beside_the_point))
            zcb_append(text, capacity, "; not %s: %s", method->name, candidate->reason);
    }
}

static zcb_status fail_to_place(zcb_buffer *buffer, zcb_status status, int driver_code,
                                const char *failures)
{
    char reasons[ZCB_MESSAGE_SIZE] = "";
    list_reasons(buffer, 0, buffer->place.ranking.count, reasons, sizeof reasons);
    return ZCB_FAIL_DRIVER(status, driver_code, "%s for a buffer of %zu bytes on %s%s%s%s",
                           status == ZCB_ERR_NO_MEMORY ? "no memory" : "no method",
                           buffer->layout.size, buffer->device->info.id,
                           buffer->need.policy == ZCB_MUST_SHARE ? " under must-share" : "",
                           failures, reasons);
}

zcb_status zcb_place(zcb_buffer *buffer, const zcb_mapping *mapping)
{
    zcb_device *device = buffer->device;
    zcb_placement *place = &buffer->place;
    if (buffer->layout.size > device->largest_allocation)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "%zu bytes are more memory than %s gives a buffer (%zu)",
                        buffer->layout.size, device->info.id, device->largest_allocation);
    zcb_choose(&buffer->need, device->info.kind, device->methods, device->method_count,
               &place->ranking);

    char failures[ZCB_MESSAGE_SIZE];
    failures[0] = '\0';
    zcb_status outcome = ZCB_ERR_NO_METHOD;
    int driver_code = 0;
    for (place->chosen = 0; place->chosen < place->ranking.usable; place->chosen++) {
        zcb_candidate *candidate = &place->ranking.candidates[place->chosen];
        attempt try = {buffer, mapping, &device->methods[candidate->method], NULL, 0};
        zcb_status status = try_method(&try);
        if (status == ZCB_OK && !try.refusal) {
            place->failures = failures[0] ? strdup(failures) : NULL;
            return ZCB_OK;
        }
        candidate->reason = status == ZCB_OK ? try.refusal : NULL;
        int code = status == ZCB_OK ? try.driver_code : zcb_driver_error();
        driver_code = driver_code ? driver_code : code;
        if (status != ZCB_OK)
            zcb_append(failures, sizeof failures, "; %s failed on %s: %s", try.method->name,
                       buffer->need.dma_buf
                           ? "a dma-buf"
                           : zcb_memory_kind_name(mapping ? mapping->kind : ZCB_MEMORY_OWN),
                       zcb_error());
        if (status == ZCB_ERR_NO_MEMORY)
            outcome = status;
        give_blocks_back(buffer, true);
    }
    return fail_to_place(buffer, outcome, driver_code, failures);
}

void zcb_explain_placement(const zcb_buffer *buffer, char *text, size_t capacity)
{
    const zcb_placement *place = &buffer->place;
    zcb_append(text, capacity, "%s", place->ranking.candidates[place->chosen].reason);
    if (!place->twin)
        zcb_append(text, capacity, "; proof: %s", place->proof->reason);
    if (place->failures)
        zcb_append(text, capacity, "%s", place->failures);
    list_reasons(buffer, 0, place->chosen, text, capacity);
    /* Whoever gets a copy that was not the first choice wants to know what stood in the way. */
    if (place->twin && place->ranking.copy_is_a_fallback)
        list_reasons(buffer, place->chosen + 1, place->ranking.count, text, capacity);
    else if (buffer->need.dma_buf && !place->twin &&
             !(place->host->region->method->traits & ZCB_TRAIT_DMA_BUF))
        list_reasons(buffer, place->ranking.usable, place->ranking.count, text, capacity);
}
