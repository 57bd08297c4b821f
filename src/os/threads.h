/* The library's own threads. They block every signal, so the program's handlers never run there. */
#ifndef ZCB_OS_THREADS_H
#define ZCB_OS_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

size_t zcb_usable_cores(void);

bool zcb_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Calls job(context, i) for each i below count, each on a thread of its own where one can be had,
 * and returns when all have. */
void zcb_run_in_parallel(void (*job)(void *context, size_t index), void *context, size_t count);

#endif
