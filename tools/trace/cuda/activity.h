/* CUPTI's activity records, which come late: the device's time for each copy, and the only word of
 * the copies in graphs and of the migration of managed memory. */
#ifndef TRACE_CUDA_ACTIVITY_H
#define TRACE_CUDA_ACTIVITY_H

#include <stdbool.h>

#define CUDA_FLUSH_PERIOD_NS 100000000

void cuda_activity_start(void);

/* The program did something whose bytes only the records tell. From now on losing one is a gap. */
void cuda_activity_rely(void);

void cuda_activity_watch_paging(void);

/* For the end of a call that waited for the device. */
void cuda_activity_after_wait(void);

/* Takes in the records that are ready, or for the last time all of them. */
void cuda_activity_flush(bool last);

#endif
