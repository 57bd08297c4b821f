/* The arguments of clImportMemoryARM, and what the extension says about them. */
#ifndef ARM_IMPORT_REQUEST_H
#define ARM_IMPORT_REQUEST_H

#include <stdbool.h>

#include "tools/intercept/intercept.h"

#define KERNEL_ACCESS_FLAGS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS_FLAGS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)

typedef struct import_request {
    cl_context context;
    cl_mem_flags flags;
    const cl_import_properties_arm *properties;
    void *memory;
    size_t size;

    /* From request_check_host_memory. */
    bool writable;
    unsigned file_system; /* of a file behind the pages; 0 for anonymous memory */
} import_request;

/* The CL_IMPORT_TYPE_ARM that it asks for, valid or not. */
cl_import_properties_arm request_type(const import_request *request);

/* What holds for every type. */
cl_int request_check(const import_request *request);

cl_int request_check_host_memory(import_request *request);

#endif
