#ifndef ZCB_OS_CLOCK_H
#define ZCB_OS_CLOCK_H

#include <stdint.h>
#include <time.h>

/* Nanoseconds on the monotonic clock. */
uint64_t zcb_now(void);

/* When a time limit runs out. A poll's deadline is 0 and an endless wait's is UINT64_MAX. */
uint64_t zcb_deadline(uint64_t timeout_ns);

struct timespec zcb_timespec(uint64_t ns);

/* A signal may cut it short. */
void zcb_sleep(uint64_t ns);

/* One sleep between two polls of a wait that began at `start`. */
void zcb_nap(uint64_t start, uint64_t deadline);

#endif
