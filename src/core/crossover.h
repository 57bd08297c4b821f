/* The frame size from which a job of one pass is worth sending to the device. Pure. */
#ifndef ZCB_CORE_CROSSOVER_H
#define ZCB_CORE_CROSSOVER_H

#include <zcbuf/tune.h>

/* From the costs of the input's method, the output's, and plain memory's two CPU costs. SIZE_MAX if
 * there is no such size. */
size_t zcb_crossover(const zcb_costs *input, const zcb_costs *output, const zcb_costs *plain);

#endif
