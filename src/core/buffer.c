/* Making buffers: from a description to a live record. */
#include "core/buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/abi.h"
#include "core/addresses.h"
#include "core/error.h"
#include "core/learning.h"
#include "core/place.h"
#include "core/retire.h"
#include "core/transfer.h"
#include "util/hot.h"
#include "util/numbers.h"

enum {
    KNOWN_FLAGS = ZCB_FIXED_ADDRESS | ZCB_CONCURRENT_READS | ZCB_CPU_AT_REST | ZCB_READ_ONLY |
                  ZCB_ACCEPT_OFFSET | ZCB_ACCEPT_POINTER | ZCB_LEARN | ZCB_REQUIRE_POINTER |
                  ZCB_UPLOAD_EARLY | ZCB_NO_OVERRIDE
};

static zcb_status check_fields(const zcb_desc *desc, bool wrapped)
{
    const struct {
        const char *name;
        unsigned value;
        unsigned largest;
    } fields[] = {
        {"flow", desc->flow, ZCB_GPU_ONLY},
        {"gpu_use", desc->gpu_use, ZCB_USE_MANY},
        {"gpu_width", desc->gpu_width, ZCB_NARROW},
        {"cpu_use", desc->cpu_use, ZCB_CPU_FILLS},
        {"policy", desc->policy, ZCB_MUST_COPY},
        {"flags", desc->flags, KNOWN_FLAGS},
        {"reserved", desc->reserved, 0},
    };
    for (size_t i = 0; i < ZCB_COUNT(fields); i++) {
        if (fields[i].value > fields[i].largest)
            return ZCB_FAIL(ZCB_ERR_INVALID, "zcb_desc.%s has the unknown value %u", fields[i].name,
                            fields[i].value);
    }
    if (!wrapped && desc->flags & ZCB_READ_ONLY)
        return ZCB_FAIL(ZCB_ERR_INVALID, "ZCB_READ_ONLY is for wrapped memory: a new read-only "
                                         "buffer could never be filled");
    if (!wrapped && desc->on_release)
        return ZCB_FAIL(ZCB_ERR_INVALID, "on_release is for wrapped memory");
    return ZCB_OK;
}

static zcb_status find_need(zcb_device *device, const zcb_desc *desc, bool wrapped, size_t size,
                            zcb_need *need)
{
    *need = (zcb_need){.size = size,
                       .flow = desc->flow,
                       .gpu_use = desc->gpu_use,
                       .gpu_passes = desc->gpu_passes,
                       .gpu_width = desc->gpu_width,
                       .cpu_use = desc->cpu_use,
                       .flags = desc->flags,
                       .policy = desc->policy ? desc->policy : device->policy,
                       .timings = atomic_load(&device->timings),
                       .wrapped = wrapped};
    if (wrapped || need->flags & (ZCB_CONCURRENT_READS | ZCB_CPU_AT_REST | ZCB_LEARN))
        need->flags |= ZCB_FIXED_ADDRESS;
    if (need->flags & ZCB_REQUIRE_POINTER) {
        need->flags |= ZCB_ACCEPT_POINTER;
        need->pointer_twin = device->pointer_twin.name ? &device->pointer_twin : NULL;
    }

    zcb_method *named = NULL;
    if (desc->method)
        ZCB_TRY(zcb_find_method(device, desc->method, &named));
    need->named = named;
    zcb_policy forced = zcb_policy_override(device);
    if (forced && !(need->flags & ZCB_NO_OVERRIDE)) {
        need->policy = forced;
        need->named = device->overriding_method;
    }
    return ZCB_OK;
}

static zcb_buffer *take_record(zcb_device *device)
{
    zcb_buffer *buffer;
    pthread_mutex_lock(&device->lock);
    if (zcb_list_empty(&device->spare_buffers)) {
        buffer = calloc(1, sizeof *buffer);
        if (buffer) {
            buffer->device = device;
            zcb_list_init(&buffer->link);
            pthread_mutex_init(&buffer->lock, NULL);
        }
    } else {
        /* The oldest, so that a stale handle stays recognisable for as long as possible. */
        buffer = ZCB_OWNER(device->spare_buffers.next, zcb_buffer, link);
        zcb_list_remove(&buffer->link);
    }
    device->references += buffer ? 1 : 0;
    pthread_mutex_unlock(&device->lock);
    return buffer;
}

/* A description that has been checked, and what follows from it. */
typedef struct request {
    zcb_desc desc;
    zcb_layout layout;
    zcb_need need;
} request;

static zcb_status read_request(zcb_device *device, const zcb_desc *theirs, bool wrapped,
                               request *asked)
{
    if (!theirs)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the description (desc) is NULL");
    zcb_desc *desc = &asked->desc;
    ZCB_TRY(zcb_read_struct(desc, sizeof *desc, theirs, "zcb_desc"));
    ZCB_TRY(check_fields(desc, wrapped));
    ZCB_TRY(zcb_layout_from_desc(desc, wrapped, &asked->layout));
    return find_need(device, desc, wrapped, asked->layout.size, &asked->need);
}

zcb_status zcb_need_from_desc(zcb_device *device, const zcb_desc *desc, zcb_need *need)
{
    request asked;
    ZCB_TRY(read_request(device, desc, false, &asked));
    *need = asked.need;
    return ZCB_OK;
}

zcb_status zcb_buffer_start(zcb_device *device, const zcb_desc *desc, bool wrapped,
                            zcb_buffer **made)
{
    request asked;
    ZCB_TRY(read_request(device, desc, wrapped, &asked));
    zcb_collect_some(device);

    zcb_buffer *buffer = take_record(device);
    if (!buffer)
        return ZCB_OUT_OF_MEMORY();
    buffer->layout = asked.layout;
    buffer->need = asked.need;
    buffer->fixed_address = NULL;
    buffer->descriptor = NULL;
    buffer->upkeep = (zcb_upkeep){0};
    buffer->on_release = asked.desc.on_release;
    buffer->context = asked.desc.context;
    buffer->changes.runs.count = 0;
    buffer->lent = buffer->failed = false;
    *made = buffer;
    return ZCB_OK;
}

/* A pool that is full may only be waiting for the GPU. */
zcb_status zcb_place_patiently(zcb_buffer *buffer, const zcb_mapping *mapping)
{
    zcb_status status;
    do
        status = buffer->need.flags & ZCB_LEARN ? zcb_learning_place(buffer, mapping)
                                                : zcb_place(buffer, mapping);
    while (status == ZCB_ERR_NO_MEMORY && zcb_collect_for_space(buffer->device, buffer->need.size));
    return status;
}

zcb_status zcb_buffer_publish(zcb_buffer *buffer, zcb_status status, zcb_buffer **published)
{
    if (status == ZCB_OK)
        status = zcb_transfer_start(buffer);
    if (status != ZCB_OK) {
        zcb_failure failure;
        zcb_keep_failure(&failure, status);
        buffer->on_release = NULL;
        zcb_discard(buffer);
        zcb_restore_failure(&failure);
        return status;
    }
    buffer->bytes_to_gpu = buffer->bytes_to_cpu = buffer->wait_ns = 0;
    zcb_device *device = buffer->device;
    pthread_mutex_lock(&device->lock);
    device->live_buffers++;
    device->requested_bytes += buffer->need.wrapped ? 0 : buffer->layout.size;
    atomic_store(&buffer->live, true);
    pthread_mutex_unlock(&device->lock);
    *published = buffer;
    return ZCB_OK;
}

zcb_status zcb_alloc(zcb_device *device, const zcb_desc *desc, zcb_buffer **buffer)
{
    ZCB_REQUIRE(buffer);
    *buffer = NULL;
    ZCB_TRY(zcb_check_device(device));
    zcb_buffer *made;
    ZCB_TRY(zcb_buffer_start(device, desc, false, &made));
    zcb_status status = zcb_place_patiently(made, NULL);
    if (status == ZCB_OK && made->need.flags & ZCB_FIXED_ADDRESS)
        zcb_address_record(made, zcb_block_data(made->place.host));
    return zcb_buffer_publish(made, status, buffer);
}

static zcb_status examine(zcb_buffer *buffer, unsigned char *data, zcb_mapping *mapping)
{
    size_t size = buffer->layout.size;
    if ((uintptr_t)data > UINTPTR_MAX - size)
        return ZCB_FAIL(ZCB_ERR_INVALID, "a size of %zu at %p overflows the address space", size,
                        (void *)data);
    *mapping = zcb_examine_mapping(data, size);
    if (mapping->error)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot read /proc/self/maps to check the range: %s",
                        strerror(mapping->error));
    if (!mapping->readable)
        return ZCB_FAIL(ZCB_ERR_BAD_MEMORY,
                        "cannot wrap %zu bytes at %p: address 0x%" PRIxPTR
                        " is unmapped or unreadable",
                        size, (void *)data, mapping->fault);

    zcb_need *need = &buffer->need;
    if (!mapping->writable && need->flow == ZCB_TO_GPU)
        need->flags |= ZCB_READ_ONLY;
    if (!mapping->writable && !(need->flags & ZCB_READ_ONLY))
        return ZCB_FAIL(ZCB_ERR_BAD_MEMORY,
                        "the %zu bytes at %p are read-only, at least in part; pass ZCB_READ_ONLY "
                        "if they are only to be read",
                        size, (void *)data);
    need->misaligned = (uintptr_t)data % buffer->device->info.alignment != 0;
    return ZCB_OK;
}

/* Drivers are slow to fault pages in. Only anonymous pages are faulted for writing, since that
 * would dirty a file or copy it. */
static zcb_status prefault(const zcb_buffer *buffer, const zcb_mapping *mapping)
{
    if (mapping->kind == ZCB_MEMORY_DEVICE)
        return ZCB_OK;
    bool for_writing = mapping->kind == ZCB_MEMORY_ANONYMOUS && !buffer->layout.has_gaps &&
                       !(buffer->need.flags & ZCB_READ_ONLY);
    int error = zcb_prefault(buffer->fixed_address, buffer->layout.size, for_writing);
    if (!error)
        return ZCB_OK;
    if (mapping->kind == ZCB_MEMORY_FILE)
        return ZCB_FAIL(ZCB_ERR_BAD_MEMORY,
                        "part of the range has no pages behind it, as past the end of a mapped "
                        "file (%s)",
                        strerror(error));
    return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot fault the range's pages in: %s", strerror(error));
}

static zcb_status take_in(zcb_buffer *buffer, unsigned char *data)
{
    zcb_mapping mapping;
    ZCB_TRY(examine(buffer, data, &mapping));
    ZCB_TRY(zcb_address_claim(buffer, data));
    ZCB_TRY(prefault(buffer, &mapping));
    return zcb_place_patiently(buffer, &mapping);
}

zcb_status zcb_wrap(zcb_device *device, const void *data, const zcb_desc *desc, zcb_buffer **buffer)
{
    ZCB_REQUIRE(buffer);
    *buffer = NULL;
    ZCB_TRY(zcb_check_device(device));
    ZCB_REQUIRE(data);
    zcb_buffer *made;
    ZCB_TRY(zcb_buffer_start(device, desc, true, &made));
    return zcb_buffer_publish(made, take_in(made, (unsigned char *)data), buffer);
}

static size_t block_bytes(const zcb_block *block)
{
    return block ? block->size : 0;
}

zcb_status zcb_reserve(zcb_device *device, const zcb_desc *desc, size_t count)
{
    ZCB_TRY(zcb_check_device(device));
    ZCB_REQUIRE(desc);
    zcb_link held;
    zcb_list_init(&held);
    size_t bytes = 0;
    zcb_status status = ZCB_OK;
    for (size_t i = 0; i < count && status == ZCB_OK; i++) {
        zcb_buffer *buffer;
        status = zcb_alloc(device, desc, &buffer);
        if (status != ZCB_OK)
            break;
        zcb_list_append(&held, &buffer->link);
        size_t host_bytes = block_bytes(buffer->place.host);
        bytes += host_bytes + block_bytes(buffer->place.twin);
        if (count > zcb_ram_size() / zcb_max(host_bytes, sizeof *buffer))
            status = ZCB_FAIL(ZCB_ERR_NO_MEMORY,
                              "%zu such buffers are more memory than the machine has", count);
    }
    if (status == ZCB_OK)
        status = zcb_pool_expect_idle(&device->pool, bytes);
    while (!zcb_list_empty(&held)) {
        zcb_buffer *buffer = ZCB_OWNER(held.next, zcb_buffer, link);
        zcb_list_remove(&buffer->link);
        zcb_release(buffer);
    }
    return status;
}

ZCB_HOT zcb_status zcb_check_buffer(const zcb_buffer *buffer)
{
    if (!buffer)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the buffer is NULL");
    ZCB_TRY(zcb_check_not_forked());
    if (!atomic_load(&buffer->live))
        return ZCB_FAIL(ZCB_ERR_INVALID, "the buffer has been released");
    return ZCB_OK;
}

ZCB_HOT zcb_status zcb_check_buffer_api(const zcb_buffer *buffer, const zcb_backend *backend)
{
    ZCB_TRY(zcb_check_buffer(buffer));
    if (buffer->device->backend != backend)
        return ZCB_FAIL(ZCB_ERR_WRONG_DEVICE, "the buffer belongs to the device %s, not to %s",
                        buffer->device->info.id, backend->api);
    return ZCB_OK;
}
