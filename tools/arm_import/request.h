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

    /* From the check for its type. */
    bool writable;
    unsigned file_system;   /* of a file behind the pages; 0 for anonymous memory */
    int fd;                 /* the program's, of a dma-buf */
    bool keeps_consistency; /* the program leaves the CPU's caches to the driver */
} import_request;

cl_import_properties_arm request_value(const import_request *request, cl_import_properties_arm key,
                                       cl_import_properties_arm otherwise);

/* The CL_IMPORT_TYPE_ARM that it asks for, valid or not. */
cl_import_properties_arm request_type(const import_request *request);

/* What holds for every type. */
cl_int request_check(const import_request *request);

cl_int request_check_host_memory(import_request *request);

/* Whether the properties are those of an unprotected dma-buf. */
bool request_suits_dma_buf(const import_request *request);

/* A read-only descriptor narrows the flags. */
cl_int request_check_dma_buf(import_request *request);

#endif
