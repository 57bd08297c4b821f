#include "buffers.h"

#include "model.h"
#include "pattern.h"
#include "rig.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

zcb_buffer_info info_of(zcb_buffer *buffer)
{
    zcb_buffer_info info = ZCB_INIT(zcb_buffer_info);
    OK(zcb_buffer_get_info(buffer, &info));
    return info;
}

/* Checks what holds for every new buffer, and takes charge of it. */
static zcb_buffer *own(zcb_buffer *buffer, const zcb_desc *desc, const void *contents)
{
    CHECK(buffer);
    model_add(buffer, contents);
    defer(release, buffer);

    zcb_buffer_info info = info_of(buffer);
    CHECK(info.method && info.reason[0] && info.verdict != ZCB_UNAVAILABLE);
    CHECK(!desc->method || strcmp(info.method, desc->method) == 0);
    CHECK(desc->policy != ZCB_MUST_SHARE || info.verdict == ZCB_SHARED);
    CHECK(desc->policy != ZCB_MUST_COPY || info.verdict == ZCB_COPIED);
    CHECK((info.flags & desc->flags) == desc->flags);
    CHECK(info.size == zcb_buffer_size(buffer) && (!desc->size || info.size == desc->size));
    check_copied(buffer, 0, 0);
    CHECK((desc->flags & ZCB_ACCEPT_OFFSET) || info.handle_offset == 0);
    return buffer;
}

zcb_buffer *alloc_on(zcb_device *device, zcb_desc *desc)
{
    if (desc->flags)
        require_support(desc->flags, false);
    zcb_buffer *buffer = NULL;
    OK(zcb_alloc(device, configure(desc), &buffer));
    return own(buffer, desc, NULL);
}

zcb_buffer *filled(zcb_buffer *buffer)
{
    cpu_bracket(ZCB_USE(buffer, ZCB_OVERWRITE));
    return buffer;
}

zcb_buffer *wrap_on(zcb_device *device, const void *data, zcb_desc *desc)
{
    require_support(desc->flags, true);
    zcb_buffer *buffer = NULL;
    zcb_status status = zcb_wrap(device, data, configure(desc), &buffer);
    if (status == ZCB_ERR_NO_METHOD && !may_mirror() && mentions(zcb_error(), "import alignment"))
        skip_because("the driver imports more than a page at a time, and would take in a guard");
    OK(status);
    return own(buffer, desc, data);
}

zcb_buffer *try_wrap(zcb_device *device, const void *data, zcb_desc *desc)
{
    require_support(desc->flags, true);
    zcb_buffer *buffer = NULL;
    zcb_status status = zcb_wrap(device, data, configure(desc), &buffer);
    if (status == ZCB_ERR_NO_METHOD && !may_mirror()) {
        CHECK(!buffer && zcb_error()[0]);
        return NULL;
    }
    OK(status);
    return own(buffer, desc, data);
}

zcb_buffer *unless_refused(zcb_buffer *buffer, const char *what)
{
    if (!buffer)
        skip_because("%s may not fall back on the mirror, and refuses %s", configured.name, what);
    return buffer;
}

void release(void *buffer)
{
    keep(buffer);
    free(model_take(buffer));
    OK(zcb_release(buffer));
}

const uint8_t *disown(zcb_buffer *buffer)
{
    keep(buffer);
    uint8_t *model = model_take(buffer);
    defer(free, model);
    return model;
}

void release_into(zcb_buffer *buffer, const uint8_t *data)
{
    size_t size = zcb_buffer_size(buffer);
    const uint8_t *wanted = disown(buffer);
    OK(zcb_release(buffer));
    check_bytes(data, wanted, size, "wrapped memory after release", 0);
}

void check_copied(zcb_buffer *buffer, uint64_t to_gpu, uint64_t to_cpu)
{
    zcb_buffer_info info = info_of(buffer);
    if (info.verdict == ZCB_SHARED)
        to_gpu = to_cpu = 0;
    else if (!is_mirror(info.method))
        return;
    if (info.bytes_to_gpu != to_gpu || info.bytes_to_cpu != to_cpu)
        FAIL("%s copied %" PRIu64 " bytes to the GPU and %" PRIu64 " to the CPU, not %" PRIu64
             " and %" PRIu64,
             info.method, info.bytes_to_gpu, info.bytes_to_cpu, to_gpu, to_cpu);
}

bool is_ready(zcb_use use)
{
    zcb_status status = zcb_cpu_begin_within(&use, ZCB_POLL);
    if (status == ZCB_TIMEOUT) {
        CHECK(use.token == 0);
        return false;
    }
    OK(status);
    cpu_work(&use);
    OK(zcb_cpu_end(&use));
    return true;
}

zcb_status call_cpu_begin(void *use)
{
    return zcb_cpu_begin(use);
}

zcb_status call_release(void *buffer)
{
    return zcb_release(buffer);
}

void count_release(void *counter)
{
    atomic_fetch_add((atomic_int *)counter, 1);
}
