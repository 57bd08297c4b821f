#include "os/threads.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

enum {
    MOST_THREADS = 16
};

size_t zcb_usable_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

bool zcb_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

typedef struct jobs {
    void (*job)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
} jobs;

static void *take_jobs(void *argument)
{
    jobs *all = argument;
    for (size_t index; (index = atomic_fetch_add(&all->next, 1)) < all->count;)
        all->job(all->context, index);
    return NULL;
}

void zcb_run_in_parallel(void (*job)(void *context, size_t index), void *context, size_t count)
{
    jobs all = {.job = job, .context = context, .count = count};
    pthread_t threads[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < count && started < MOST_THREADS &&
           zcb_thread_start(&threads[started], take_jobs, &all))
        started++;
    take_jobs(&all);
    while (started)
        pthread_join(threads[--started], NULL);
}
