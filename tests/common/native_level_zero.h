#ifndef COMMON_NATIVE_LEVEL_ZERO_H
#define COMMON_NATIVE_LEVEL_ZERO_H

#include <level_zero/ze_api.h>
#include <zcbuf/level_zero.h>

#include "tests/standin/level_zero/standin_level_zero.h"

void *stand_in_function(const char *name);
#define STAND_IN(name) ((__typeof__(&(name)))stand_in_function(#name))

/* An event of the rig's context, which lasts as long as the rig. */
ze_event_handle_t lasting_event(void);

#endif
