#include "native.h"

#include "harness.h"
#include "rig.h"

zcb_function driver_function(const char *name)
{
    zcb_function function = zcb_driver_function(rig.device, name);
    if (!function)
        FAIL("the driver has no %s", name);
    return function;
}

void check_driver(int result, const char *call, const char *file, int line)
{
    reached(file, line);
    if (result != 0)
        fail_at(file, line, "%s gave %d", call, result);
}
