#include "os/clock.h"

enum {
    NS_PER_SECOND = 1000000000,
    SHORTEST_NAP_NS = 50000,
    LONGEST_NAP_NS = 1000000
};

uint64_t zcb_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t zcb_deadline(uint64_t timeout_ns)
{
    if (timeout_ns == 0 || timeout_ns == UINT64_MAX)
        return timeout_ns;
    uint64_t now = zcb_now();
    return timeout_ns > UINT64_MAX - now ? UINT64_MAX : now + timeout_ns;
}

struct timespec zcb_timespec(uint64_t ns)
{
    return (struct timespec){.tv_sec = (time_t)(ns / NS_PER_SECOND),
                             .tv_nsec = (long)(ns % NS_PER_SECOND)};
}

void zcb_sleep(uint64_t ns)
{
    struct timespec length = zcb_timespec(ns);
    nanosleep(&length, NULL);
}

void zcb_nap(uint64_t start, uint64_t deadline)
{
    uint64_t now = zcb_now();
    if (now >= deadline)
        return;
    /* Naps grow with the wait, so that lateness stays a small part of it and wake-ups are few. */
    uint64_t length = SHORTEST_NAP_NS + (now - start) / 4;
    if (length > LONGEST_NAP_NS)
        length = LONGEST_NAP_NS;
    if (length > deadline - now)
        length = deadline - now;
    zcb_sleep(length);
}
