/* The driver's own extension. Its strings mislead both ways, so trial imports decide. */
#ifndef ARM_IMPORT_NATIVE_H
#define ARM_IMPORT_NATIVE_H

#include <stdbool.h>

#include "tools/intercept/intercept.h"

#define IMPORT_FUNCTION "clImportMemoryARM"

typedef __typeof__(&clImportMemoryARM) import_function;

typedef struct native_support {
    import_function import; /* NULL if the driver has none */
    bool takes_host_memory;
    bool knows_dma_buf;
} native_support;

native_support native_support_of(cl_device_id device);

/* A function that the program found without naming a platform. */
void native_note_export(import_function function);

#endif
