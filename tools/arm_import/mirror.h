/* Keeps a device buffer and the program's memory alike, though neither side says what it wrote. */
#ifndef ARM_IMPORT_MIRROR_H
#define ARM_IMPORT_MIRROR_H

#include "tools/arm_import/request.h"

typedef struct mirror mirror;

/* A buffer, and where it lies in the mirror. */
typedef struct mirror_part {
    cl_mem buffer;
    size_t offset, size;
} mirror_part;

/* Fills the buffer, and waits for that. */
cl_int mirror_create(const import_request *request, cl_device_id device, cl_mem buffer,
                     mirror **created);

/* NULL is ignored. */
void mirror_destroy(mirror *self);

/* These wait for the copy, and are for one thread at a time. */
cl_int mirror_to_device(mirror *self, mirror_part part);
cl_int mirror_to_host(mirror *self, mirror_part part);

#endif
