/* The yardstick for a method's CPU speeds: memory that no driver knows. */
#ifndef ZCB_CORE_PLAIN_MEMORY_H
#define ZCB_CORE_PLAIN_MEMORY_H

#include <zcbuf/tune.h>

/* Sets the two CPU costs, with the same accesses that zcb_measure makes. */
zcb_status zcb_time_plain_memory(zcb_costs *costs);

#endif
