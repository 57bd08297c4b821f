/* Whether a buffer of the driver's can serve as an import, by the library's proof. */
#ifndef ARM_IMPORT_SHARING_H
#define ARM_IMPORT_SHARING_H

#include "tools/arm_import/request.h"

typedef enum sharing_way {
    BY_HOST_POINTER,
    BY_MAPPED_DMA_BUF, /* as a host pointer too */
    BY_EXTERNAL_MEMORY
} sharing_way;

typedef struct sharing {
    bool proved;
    char obstacle[640]; /* otherwise */
} sharing;

/* Waits for an experiment the first time that a device meets such memory. */
sharing sharing_of(const import_request *request, cl_device_id device, sharing_way way);

#endif
