#include "driver.h"

#define SLOT(name, version) .name = (name),
const cl_icd_dispatch dispatch_table = {IMPLEMENTED_CALLS(SLOT) UNSUPPORTED_CREATORS(SLOT)
                                            UNSUPPORTED_CALLS(SLOT)};
