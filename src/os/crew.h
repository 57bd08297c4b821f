/* Lasting threads that take numbered jobs, in order, from one leader at a time. The leader takes
 * jobs too, so it never has to wait for a thread to wake. */
#ifndef ZCB_OS_CREW_H
#define ZCB_OS_CREW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct zcb_crew zcb_crew;

/* A helper with nothing to do looks for more during `patience_ns`, then sleeps. NULL if memory or
 * threads have run out. */
zcb_crew *zcb_crew_create(size_t helpers, uint64_t patience_ns,
                          void (*job)(void *context, uint64_t number), void *context);

/* NULL is ignored. */
void zcb_crew_destroy(zcb_crew *crew);

/* Jobs below `end` may be taken from now on. The numbers only ever grow. */
void zcb_crew_offer(zcb_crew *crew, uint64_t end);

/* Wakes helpers until about so many are awake, without waiting for them. */
void zcb_crew_wake(zcb_crew *crew, size_t helpers);

/* Does one job on this thread. False if none is on offer. */
bool zcb_crew_work(zcb_crew *crew);

/* No more is coming, so helpers sleep at once. */
void zcb_crew_dismiss(zcb_crew *crew);

#endif
