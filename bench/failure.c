#include "bench/failure.h"

#include <stdarg.h>
#include <stdio.h>

#include "bench/bench.h"
#include "support/runner.h"

static char cause[BENCH_REASON_SIZE];

const char *bench_error(void)
{
    return cause;
}

bool fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return false;
}

bool zcbuf_ok(zcb_status status)
{
    return status == ZCB_OK || fail("%s (%s)", zcb_error(), zcb_status_name(status));
}

bool runner_ok(bool worked)
{
    return worked || fail("%s", runner_error());
}
