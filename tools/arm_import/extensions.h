/* The lists of extensions, as the program is to see them. */
#ifndef ARM_IMPORT_EXTENSIONS_H
#define ARM_IMPORT_EXTENSIONS_H

#include "tools/intercept/intercept.h"

/* The driver's own answer about the device, or else about the platform. To be freed; may be NULL.
 */
char *query_text(cl_platform_id platform, cl_device_id device, cl_uint name);

#endif
