/* Imports that the driver's own function does not make. */
#ifndef ARM_IMPORT_SUPPLY_H
#define ARM_IMPORT_SUPPLY_H

#include "tools/arm_import/request.h"

typedef struct device_list {
    cl_device_id *ids;
    size_t count;
} device_list;

/* For a request that has passed its checks. `refusal` is the code to give if there is no way. */
cl_int supply_host_memory(const import_request *request, device_list devices, cl_int refusal,
                          cl_mem *buffer);
cl_int supply_dma_buf(const import_request *request, device_list devices, cl_int refusal,
                      cl_mem *buffer);

#endif
