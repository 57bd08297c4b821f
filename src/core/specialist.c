/* The questions about drivers, each passed to the back end that can answer it. */
#include "core/specialist.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/abi.h"
#include "core/device.h"
#include "core/error.h"

const zcb_specialist *zcb_specialist_for(const char *api)
{
    const zcb_specialist *const *each = zcb_specialists;
    while (*each && strcmp((*each)->backend->api, api) != 0)
        each++;
    return *each;
}

const char *zcb_api_name(size_t index)
{
    for (size_t i = 0; zcb_specialists[i]; i++) {
        if (i == index)
            return zcb_specialists[i]->backend->api;
    }
    return NULL;
}

bool zcb_name_driver_file(const void *address, zcb_driver_info *driver)
{
    Dl_info found;
    if (!address || !dladdr(address, &found) || !found.dli_fname || !found.dli_fname[0])
        return false;
    char *resolved = realpath(found.dli_fname, NULL);
    snprintf(driver->file, sizeof driver->file, "%s", resolved ? resolved : found.dli_fname);
    free(resolved);
    return true;
}

bool zcb_name_driver_file_of(zcb_function function, zcb_driver_info *driver)
{
    const void *address;
    memcpy(&address, &function, sizeof address);
    return zcb_name_driver_file(address, driver);
}

zcb_status zcb_identify(const char *api, size_t index, zcb_device_info *device,
                        zcb_driver_info *driver)
{
    ZCB_REQUIRE(api);
    ZCB_REQUIRE(device);
    ZCB_REQUIRE(driver);
    const zcb_specialist *specialist = zcb_specialist_for(api);
    if (!specialist)
        return ZCB_FAIL(ZCB_ERR_INVALID, "this build of zcbuf has no API \"%.80s\"", api);
    zcb_device_info described = ZCB_INIT(zcb_device_info);
    zcb_name_device(&described, specialist->backend, index);
    zcb_status status = specialist->backend->describe(index, &described);
    if (status == ZCB_END)
        return ZCB_FAIL(ZCB_END, "there is no device %s", described.id);
    ZCB_TRY(status);
    zcb_driver_info identified = ZCB_INIT(zcb_driver_info);
    specialist->identify(index, &described, &identified);
    ZCB_TRY(zcb_write_struct(device, &described, sizeof described, "zcb_device_info"));
    return zcb_write_struct(driver, &identified, sizeof identified, "zcb_driver_info");
}

const char *zcb_driver_remedy(const char *api, int driver_code)
{
    const zcb_specialist *specialist = api ? zcb_specialist_for(api) : NULL;
    return specialist ? specialist->driver_remedy(driver_code) : NULL;
}

static zcb_status check_root(const char *root)
{
    struct stat facts;
    int error = stat(root, &facts) != 0 ? errno : 0;
    if (!error && !S_ISDIR(facts.st_mode))
        error = ENOTDIR;
    if (error)
        return ZCB_FAIL(ZCB_ERR_INVALID, "cannot use \"%.600s\" as the root: %s", root,
                        strerror(error));
    return ZCB_OK;
}

zcb_status zcb_check_installation(const char *root, size_t index, zcb_finding *finding)
{
    ZCB_REQUIRE(finding);
    if (root)
        ZCB_TRY(check_root(root));
    zcb_survey survey = {.root = root ? root : "", .wanted = index};
    for (const zcb_specialist *const *each = zcb_specialists; *each; each++) {
        survey.api = (*each)->backend->api;
        (*each)->check_installation(&survey);
        if (survey.count > index)
            return zcb_write_struct(finding, &survey.kept, sizeof survey.kept, "zcb_finding");
    }
    return ZCB_FAIL(ZCB_END, "there are %zu findings", survey.count);
}
