/* Puts a library between a program and OpenCL: as a layer where the loader has layers, and by
 * preloading where it has none or there is no loader. Each call arrives once, whichever it is. */
#ifndef INTERCEPT_H
#define INTERCEPT_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

/* What comes after this library. An entry that the driver lacks is NULL. */
extern cl_icd_dispatch intercept_next;

/* The entry of intercept_next that has this name, or NULL. */
void *intercept_next_named(const char *name);

/* The library defines the next three. */

/* Replaces entries of a copy of intercept_next. Runs once, before the first call arrives, and must
 * not call OpenCL. */
void intercept_install(cl_icd_dispatch *table);

/* The program is looking up a function that the table does not have, such as a vendor's. `found` is
 * what it would get without us, or NULL; `platform` is NULL unless the look-up names one. Gives
 * what it is to get instead, which is `found` for most names. */
void *intercept_extension(cl_platform_id platform, const char *name, void *found);

/* The process reaches OpenCL through the library at `path` too, and those calls do not arrive. It
 * may come before intercept_install, without it, more than once, or as the process exits. */
void intercept_uncovered(const char *path);

/* The library may define this. The program has found a name that starts with "zeI", as zeInit does,
 * in a library that it opened. Gives what it is to get instead. */
__attribute__((weak, visibility("hidden"))) void *intercept_level_zero(const char *name,
                                                                       void *found);

#endif
