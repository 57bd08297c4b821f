/* Lists the return addresses on this thread's stack. */
#ifndef TRACE_UNWINDER_H
#define TRACE_UNWINDER_H

#include <stdbool.h>
#include <stddef.h>

/* Loads libraries the first time, so call it with no lock held. */
void unwinder_prepare(void);

/* `code_has_changed`: some code that was on a stack has been unloaded. */
size_t unwinder_list(void **addresses, size_t most, bool code_has_changed);

#endif
