#ifndef ZCB_CORE_MODIFIERS_H
#define ZCB_CORE_MODIFIERS_H

#include <zcbuf/zcbuf.h>

/* Refuses every DRM format modifier but the linear one, by name. */
zcb_status zcb_check_modifier(uint64_t modifier);

#endif
