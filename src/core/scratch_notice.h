/* Tells a tracer which driver calls move none of the program's data. */
#ifndef ZCB_CORE_SCRATCH_NOTICE_H
#define ZCB_CORE_SCRATCH_NOTICE_H

#include <stdbool.h>

/* Holds for this thread until the next. It looks a symbol up, so keep it out of a frame's path. */
void zcb_announce_scratch(bool is_scratch);

#endif
