#ifndef SUPPORT_DRIVER_LOOKUP_H
#define SUPPORT_DRIVER_LOOKUP_H

#include <zcbuf/zcbuf.h>

/* zcb_driver_function, noting the first name that was not found. */
static inline zcb_function driver_lookup(zcb_device *device, const char *name, const char **missing)
{
    zcb_function function = zcb_driver_function(device, name);
    if (!function && !*missing)
        *missing = name;
    return function;
}

#endif
