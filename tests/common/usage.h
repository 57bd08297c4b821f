/* What this process takes from the system, as the system counts it. */
#ifndef COMMON_USAGE_H
#define COMMON_USAGE_H

#include <stddef.h>

/* Runs `work` twice on a new thread, and counts the system calls of the second run. Skips the test
 * if the kernel cannot report them. */
unsigned count_system_calls(void (*work)(void *), void *argument);

/* This thread's so far. Call require_usage_counts first, which skips the test if they stay 0. */
void require_usage_counts(void);
long page_faults(void);
long times_slept(void);

/* Writes a byte to each page, unseen by sanitizers, whose own memory would fault too. */
void touch_pages(void *data, size_t size);

size_t anonymous_bytes(void);
size_t heap_bytes(void);
size_t open_descriptors(void);

#endif
