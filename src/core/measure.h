/* Times whole frames under each method, through the same brackets that a program uses. */
#ifndef ZCB_CORE_MEASURE_H
#define ZCB_CORE_MEASURE_H

#include "core/device.h"

/* Fills in the costs of the methods that are marked as known. They must all work. */
zcb_status zcb_time_methods(zcb_device *device, zcb_timings *timings);

#endif
