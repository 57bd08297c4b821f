/* Keeps the cause of a failure for bench_error. */
#ifndef BENCH_FAILURE_H
#define BENCH_FAILURE_H

#include <zcbuf/zcbuf.h>

/* Always false. */
__attribute__((format(printf, 1, 2))) bool fail(const char *format, ...);

/* Each gives whether the call worked. */
bool zcbuf_ok(zcb_status status);
bool runner_ok(bool worked);

#endif
