#include "core/abi.h"

#include <string.h>

#include "core/error.h"
#include "util/numbers.h"

enum {
    LARGEST_STRUCT = 16384
};

static zcb_status their_size(const void *theirs, const char *type, size_t *size)
{
    if (!theirs)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the %s is NULL", type);
    memcpy(size, theirs, sizeof *size);
    if (*size < sizeof *size || *size > LARGEST_STRUCT)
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
    ZCB_TRY(their_size(theirs, type, &size));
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
    ZCB_TRY(their_size(theirs, type, &size));
    memset(theirs, 0, size);
    memcpy(theirs, ours, zcb_min(size, our_size));
    memcpy(theirs, &size, sizeof size);
    return ZCB_OK;
}

const char *zcb_version(void)
{
    return ZCB_VERSION_TEXT;
}
