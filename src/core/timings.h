/* The measured costs of a device's methods. Constant once the chooser can see them. */
#ifndef ZCB_CORE_TIMINGS_H
#define ZCB_CORE_TIMINGS_H

#include <zcbuf/tune.h>

enum {
    ZCB_MAX_METHODS = 16
};

typedef struct zcb_timings {
    bool known[ZCB_MAX_METHODS]; /* by the device's index of the method */
    zcb_costs costs[ZCB_MAX_METHODS];
    struct zcb_timings *older; /* replaced, but another thread may still be choosing by them */
} zcb_timings;

#endif
