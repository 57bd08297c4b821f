/* A device's stored verdicts and timings. Only a cache: nothing but storing it can fail. */
#ifndef ZCB_CORE_PROFILE_H
#define ZCB_CORE_PROFILE_H

#include "core/device.h"

typedef struct zcb_profile zcb_profile;

/* NULL for want of memory. */
zcb_profile *zcb_profile_create(const zcb_options *options);

/* Once the device has its facts and methods. */
void zcb_profile_load(zcb_device *device);

/* Stores the device's timings, and the verdicts given, one for each method. */
zcb_status zcb_profile_store(zcb_device *device, const zcb_verdict *verdicts);

/* On memory that zcbuf allocates; ZCB_UNKNOWN if there is none. Anybody may have edited it. */
zcb_verdict zcb_stored_verdict(const zcb_device *device, const zcb_method *method);

/* The chooser goes by these from now on. */
zcb_status zcb_adopt_timings(zcb_device *device, const zcb_timings *timings);

/* Frees the timings too. */
void zcb_profile_destroy(zcb_device *device);

#endif
