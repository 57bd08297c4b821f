/* The start and end of every driver call. One lock guards the whole stand-in: a call holds it
 * except while it waits, and a stream's thread except while it runs a kernel or a host function. */
#ifndef STANDIN_CUDA_CALL_H
#define STANDIN_CUDA_CALL_H

#include "cuda_10.h"

#include <pthread.h>
#include <stdbool.h>

extern pthread_mutex_t driver_lock;
extern _Thread_local bool inside_host_function;

/* Each includes those before it. */
typedef enum call_needs {
    NEEDS_NOTHING,
    NEEDS_INIT,
    NEEDS_CONTEXT,
    NEEDS_NO_CAPTURE, /* the call is one of those that are unsafe during a stream capture */
} call_needs;

typedef struct call {
    bool locked;
    CUresult error;
} call;

call call_enter(const char *function, call_needs needs);
void call_leave(const call *entered);

/* Whether this process is the child of one that had called cuInit. */
bool driver_is_forked(void);

#define TRY(expression)                                                                            \
    do {                                                                                           \
        CUresult try_result = (expression);                                                        \
        if (try_result != CUDA_SUCCESS)                                                            \
            return try_result;                                                                     \
    } while (0)

#define REQUIRE(condition, error) TRY((condition) ? CUDA_SUCCESS : (error))

/* Counts the call, checks its needs, and holds the lock until the function returns. */
#define ENTER(needs)                                                                               \
    __attribute__((cleanup(call_leave))) const call this_call = call_enter(__func__, needs);       \
    TRY(this_call.error)

#endif
