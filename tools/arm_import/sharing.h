/* Whether a CL_MEM_USE_HOST_PTR buffer can serve as an import, by the library's proof. */
#ifndef ARM_IMPORT_SHARING_H
#define ARM_IMPORT_SHARING_H

#include "tools/arm_import/request.h"

typedef struct sharing {
    bool proved;
    char obstacle[640]; /* otherwise */
} sharing;

/* Waits for an experiment the first time that a device meets such memory. */
sharing sharing_of(const import_request *request, cl_device_id device);

#endif
