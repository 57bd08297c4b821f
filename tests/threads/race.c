/* A race on purpose, which ThreadSanitizer must report. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

static volatile int unguarded;
static atomic_bool written;

static void *write_first(void *unused)
{
    unguarded = 1;
    atomic_store_explicit(&written, true, memory_order_relaxed);
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, write_first, NULL) != 0)
        return 1;
    /* Writes at the very same time can go unseen. A relaxed flag parts them, and orders nothing. */
    while (!atomic_load_explicit(&written, memory_order_relaxed))
        sched_yield();
    unguarded = 2;
    return pthread_join(thread, NULL);
}
