/* What a back end knows of its drivers for a diagnosis. */
#ifndef ZCB_CORE_SPECIALIST_H
#define ZCB_CORE_SPECIALIST_H

#include "core/backend.h"
#include "core/survey.h"

typedef struct zcb_specialist {
    const zcb_backend *backend;
    void (*check_installation)(zcb_survey *survey);
    /* For a device that `describe` has found. What cannot be told stays empty. */
    void (*identify)(size_t index, const zcb_device_info *device, zcb_driver_info *driver);
    const char *(*driver_remedy)(int driver_code);
    /* NULL if there is nothing to add to the verdict's reason. */
    const char *(*method_remedy)(const zcb_method_report *report);
} zcb_specialist;

/* In the order of zcb_backends, ending in NULL. */
extern const zcb_specialist *const zcb_specialists[];

/* NULL for an API that was not built. */
const zcb_specialist *zcb_specialist_for(const char *api);

/* Names the loaded file that holds this address. False if none does. */
bool zcb_name_driver_file(const void *address, zcb_driver_info *driver);
bool zcb_name_driver_file_of(zcb_function function, zcb_driver_info *driver);

#endif
