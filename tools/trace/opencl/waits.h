#ifndef TRACE_OPENCL_WAITS_H
#define TRACE_OPENCL_WAITS_H

#include <stdbool.h>
#include <stdint.h>

/* The program has learnt that some work is done. */
void ocl_wait_ended(void);
uint64_t ocl_waits_so_far(void);

/* Whether it has ever made an event that only it can complete. */
bool ocl_has_user_events(void);

#endif
