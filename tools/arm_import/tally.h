/* What `zcbuf run` and its library share: the settings, and a file that every process maps. */
#ifndef ARM_IMPORT_TALLY_H
#define ARM_IMPORT_TALLY_H

#include <stdint.h>

#define ALLOW_COPY_VARIABLE "ZCBUF_RUN_ALLOW_COPY" /* 1 or 0 */
#define TALLY_VARIABLE "ZCBUF_RUN_TALLY"           /* the file's path */

typedef struct import_tally {
    _Atomic uint64_t native, shared, mirrored, refused;
    _Atomic uint64_t bytes_to_device, bytes_to_host;
} import_tally;

#endif
