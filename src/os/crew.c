#include "os/crew.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/threads.h"

struct zcb_crew {
    void (*job)(void *context, uint64_t number);
    void *context;
    uint64_t patience_ns;

    _Atomic uint64_t offered;
    _Atomic uint64_t taken;
    atomic_bool on_call;
    atomic_bool ending;

    /* A futex, since one system call then wakes them all, and with no mutex to queue for. */
    _Atomic uint32_t bell;
    atomic_size_t asleep;

    size_t count;
    pthread_t threads[];
};

static void ring(zcb_crew *crew, int sleepers)
{
    atomic_fetch_add(&crew->bell, 1);
    syscall(SYS_futex, &crew->bell, FUTEX_WAKE_PRIVATE, sleepers, NULL, NULL, 0);
}

static void sleep_until_rung(zcb_crew *crew)
{
    uint32_t bell = crew->bell;
    crew->asleep++;
    if (!crew->ending && crew->taken >= crew->offered)
        syscall(SYS_futex, &crew->bell, FUTEX_WAIT_PRIVATE, bell, NULL, NULL, 0);
    crew->asleep--;
}

bool zcb_crew_work(zcb_crew *crew)
{
    uint64_t number = crew->taken;
    while (number < crew->offered) {
        if (atomic_compare_exchange_weak(&crew->taken, &number, number + 1)) {
            crew->job(crew->context, number);
            return true;
        }
    }
    return false;
}

/* Yielding lets the leader run where there are more threads than cores. */
static bool find_work(zcb_crew *crew)
{
    uint64_t deadline = zcb_now() + crew->patience_ns;
    while (!zcb_crew_work(crew)) {
        if (!crew->on_call || zcb_now() >= deadline)
            return false;
        sched_yield();
    }
    return true;
}

static void *serve(void *argument)
{
    zcb_crew *crew = argument;
    while (!crew->ending) {
        if (!find_work(crew))
            sleep_until_rung(crew);
    }
    return NULL;
}

zcb_crew *zcb_crew_create(size_t helpers, uint64_t patience_ns,
                          void (*job)(void *context, uint64_t number), void *context)
{
    zcb_crew *crew = calloc(1, sizeof *crew + helpers * sizeof *crew->threads);
    if (!crew)
        return NULL;
    crew->job = job;
    crew->context = context;
    crew->patience_ns = patience_ns;
    while (crew->count < helpers && zcb_thread_start(&crew->threads[crew->count], serve, crew))
        crew->count++;
    if (crew->count == helpers)
        return crew;
    zcb_crew_destroy(crew);
    return NULL;
}

void zcb_crew_destroy(zcb_crew *crew)
{
    if (!crew)
        return;
    crew->ending = true;
    ring(crew, INT_MAX);
    for (size_t i = 0; i < crew->count; i++)
        pthread_join(crew->threads[i], NULL);
    free(crew);
}

void zcb_crew_offer(zcb_crew *crew, uint64_t end)
{
    crew->offered = end;
}

void zcb_crew_wake(zcb_crew *crew, size_t helpers)
{
    crew->on_call = true;
    size_t awake = crew->count - crew->asleep;
    if (awake < helpers && awake < crew->count)
        ring(crew, (int)((helpers < crew->count ? helpers : crew->count) - awake));
}

void zcb_crew_dismiss(zcb_crew *crew)
{
    crew->on_call = false;
}
