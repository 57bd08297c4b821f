#include "core/abi.h"

#include <string.h>
#include <zcbuf/bulk.h>
#include <zcbuf/diagnose.h>
#include <zcbuf/fd.h>
#ifdef ZCB_HAVE_VULKAN
#include <zcbuf/vulkan.h>
#endif

#include "core/error.h"
#include "util/numbers.h"

enum {
    LARGEST_STRUCT = 16384
};

#define ENDED_WITH(type, field)                                                                    \
    {                                                                                              \
#type, offsetof(type, field) + sizeof((type){0}.field)                                     \
    }

/* Each struct's last field when it was first released. Appending to a struct changes no row. */
static const struct {
    const char *type;
    size_t size;
} first_sizes[] = {
    ENDED_WITH(zcb_advice, plain_read_bytes_per_s),
    ENDED_WITH(zcb_buffer_info, reason),
    ENDED_WITH(zcb_bulk_info, direct_bytes),
    ENDED_WITH(zcb_bulk_options, min_staged_bytes),
    ENDED_WITH(zcb_costs, spread),
    ENDED_WITH(zcb_counters, idle_bytes),
    ENDED_WITH(zcb_desc, context),
    ENDED_WITH(zcb_device_info, alignment),
    ENDED_WITH(zcb_driver_info, release_text),
    ENDED_WITH(zcb_fd, modifier),
    ENDED_WITH(zcb_finding, remedy),
    ENDED_WITH(zcb_heap, fallbacks),
    ENDED_WITH(zcb_heap_info, reserved),
    ENDED_WITH(zcb_import_report, reason),
    ENDED_WITH(zcb_method_info, reserved),
    ENDED_WITH(zcb_method_report, trouble),
    ENDED_WITH(zcb_options, reserved),
    ENDED_WITH(zcb_profile_info, reserved),
    ENDED_WITH(zcb_rank_info, reason),
#ifdef ZCB_HAVE_VULKAN
    ENDED_WITH(zcb_vulkan_context, lock_context),
    ENDED_WITH(zcb_vulkan_needs, reserved),
#endif
};

static bool could_be_older(const char *type, size_t size)
{
    for (size_t i = 0; i < ZCB_COUNT(first_sizes); i++) {
        if (strcmp(first_sizes[i].type, type) == 0)
            return size >= first_sizes[i].size;
    }
    return false;
}

static zcb_status their_size(const void *theirs, size_t our_size, const char *type, size_t *size)
{
    if (!theirs)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the %s is NULL", type);
    memcpy(size, theirs, sizeof *size);
    if (*size > LARGEST_STRUCT || (*size < our_size && !could_be_older(type, *size)))
        return ZCB_FAIL(ZCB_ERR_INVALID, "%s.struct_size is %zu; set it up with ZCB_INIT(%s)", type,
                        *size, type);
    return ZCB_OK;
}

zcb_status zcb_read_struct(void *ours, size_t our_size, const void *theirs, const char *type)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return ZCB_OK;
    size_t size;
    ZCB_TRY(their_size(theirs, our_size, type, &size));
    for (size_t i = our_size; i < size; i++) {
        if (((const unsigned char *)theirs)[i])
            return ZCB_FAIL(ZCB_ERR_INVALID,
                            "the %s has a struct_size of %zu, and sets a field that is newer than "
                            "zcbuf %s",
                            type, size, zcb_version());
    }
    memcpy(ours, theirs, zcb_min(size, our_size));
    return ZCB_OK;
}

zcb_status zcb_write_struct(void *theirs, const void *ours, size_t our_size, const char *type)
{
    size_t size;
    ZCB_TRY(their_size(theirs, our_size, type, &size));
    memset(theirs, 0, size);
    memcpy(theirs, ours, zcb_min(size, our_size));
    memcpy(theirs, &size, sizeof size);
    return ZCB_OK;
}

const char *zcb_version(void)
{
    return ZCB_VERSION_TEXT;
}
