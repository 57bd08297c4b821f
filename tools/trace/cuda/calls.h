/* Counts the program's calls as it makes them, from CUPTI's callbacks. */
#ifndef TRACE_CUDA_CALLS_H
#define TRACE_CUDA_CALLS_H

#include <stdbool.h>

/* It has noted a gap if it fails. */
bool cuda_calls_start(void);

/* Notes a gap if the callbacks have been switched off, as cuptiFinalize does. */
bool cuda_calls_are_seen(void);

/* Whether this thread is inside a traced call, as it may be in a signal handler. */
bool cuda_is_in_call(void);

/* For a forked child, which cannot use CUDA and may have inherited a held lock. */
void cuda_calls_ignore(void);

#endif
