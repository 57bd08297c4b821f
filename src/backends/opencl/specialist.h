/* The parts of the OpenCL specialist that need no driver. */
#ifndef ZCB_OPENCL_SPECIALIST_H
#define ZCB_OPENCL_SPECIALIST_H

#include "core/survey.h"

/* installation.c */
void zcb_opencl_check_installation(zcb_survey *survey);

/* mali_release.c. Sets the release if the version text holds one, as in "OpenCL 2.0
 * v1.r9p0-01rel0.hash", "OpenCL 2.1 v1.g6p0-01eac0.hash" or "OpenCL 3.0 r54p1-11eac0.id.hash". */
void zcb_decode_mali_release(const char *version, zcb_driver_info *driver);

#endif
