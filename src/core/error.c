#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "os/library.h"
#include "util/hot.h"
#include "util/numbers.h"

static _Thread_local char last_message[ZCB_MESSAGE_SIZE];
static _Thread_local int last_driver_code;

void zcb_set_error(int driver_code, const char *format, ...)
{
    char message[ZCB_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    /* Messages quote the caller's text, and end up on terminals and in logs. */
    size_t length = strlen(message);
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)message[i] < ' ' || message[i] == '\x7f')
            message[i] = '?';
    }
    memcpy(last_message, message, length + 1);
    last_driver_code = driver_code;
}

void zcb_keep_failure(zcb_failure *failure, zcb_status status)
{
    failure->status = status;
    failure->driver_code = last_driver_code;
    memcpy(failure->message, last_message, sizeof last_message);
}

zcb_status zcb_restore_failure(const zcb_failure *failure)
{
    return ZCB_FAIL_DRIVER(failure->status, failure->driver_code, "%s", failure->message);
}

void zcb_append(char *text, size_t capacity, const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, capacity - length, format, arguments);
    va_end(arguments);
}

ZCB_HOT zcb_status zcb_check_not_forked(void)
{
    if (zcb_forked())
        return ZCB_FAIL(ZCB_ERR_FORKED, "this process was forked after a GPU driver was loaded, "
                                        "and drivers do not survive that; fork first, or exec");
    return ZCB_OK;
}

const char *zcb_error(void)
{
    return last_message;
}

int zcb_driver_error(void)
{
    return last_driver_code;
}

const char *zcb_status_name(zcb_status status)
{
#define NAME(constant) [constant] = #constant
    static const char *const names[] = {
        NAME(ZCB_OK),
        NAME(ZCB_TIMEOUT),
        NAME(ZCB_END),
        NAME(ZCB_ERR_INVALID),
        NAME(ZCB_ERR_NO_DEVICE),
        NAME(ZCB_ERR_NO_MEMORY),
        NAME(ZCB_ERR_BAD_MEMORY),
        NAME(ZCB_ERR_NO_METHOD),
        NAME(ZCB_ERR_CONFLICT),
        NAME(ZCB_ERR_WRONG_DEVICE),
        NAME(ZCB_ERR_DRIVER),
        NAME(ZCB_ERR_FORKED),
        NAME(ZCB_ERR_STORAGE),
    };
#undef NAME
    return (size_t)status < ZCB_COUNT(names) ? names[status] : "an unknown status";
}
