/* What timings say of a buffer's frames. Pure. */
#ifndef ZCB_CORE_PREDICTION_H
#define ZCB_CORE_PREDICTION_H

#include "core/chooser.h"

/* One frame, CPU access included. Where the number of passes is open, with the fewest. */
double zcb_predict(const zcb_need *need, const zcb_method *method, const zcb_costs *costs);

/* Whether the first is faster by more than noise, however many passes the need allows for. */
bool zcb_clearly_faster(const zcb_need *need, const zcb_method *methods, size_t challenger,
                        size_t holder);

#endif
