/* The drivers that a loader has started. A program calls their extensions directly, so only the
 * stack shows that a thread is inside one. */
#ifndef INTERCEPT_DRIVERS_H
#define INTERCEPT_DRIVERS_H

#include <stdbool.h>

void drivers_add(const void *address);

/* Whether one of them, or the library that holds `also`, is on this thread's stack. It is slow.
 * `also` may be NULL. */
bool drivers_are_calling(const void *also);

#endif
