/* What can be said of Level Zero's drivers and their installation. */
#include "core/specialist.h"

#include <link.h>
#include <string.h>

#include "backends/level_zero/backend.h"
#include "os/library.h"

static void check_installation(zcb_survey *survey)
{
    char driver[PATH_MAX];
    char loader[PATH_MAX];
    if (zcb_survey_variable(survey, "ZCBUF_LEVEL_ZERO_LIBRARY") ||
        !zcb_survey_find_library(survey, "libze_intel_gpu.so.1", driver) ||
        zcb_survey_find_library(survey, "libze_loader.so.1", loader))
        return;
    zcb_finding *finding = zcb_survey_report(survey, "no-loader");
    ZCB_SAY(finding->problem, "%s is there, but libze_loader.so.1 is in no library folder", driver);
    ZCB_SAY(finding->remedy, "Install the Level Zero loader (package libze1 or level-zero).");
}

typedef struct driver_search {
    const void *inside;
    size_t found;
} driver_search;

/* The loader finds Intel's GPU driver by its name, and others where a variable says. */
static int note_if_driver(struct dl_phdr_info *loaded, size_t size, void *context)
{
    (void)size;
    driver_search *search = context;
    const char *others = zcb_environment("ZE_ENABLE_ALT_DRIVERS");
    const char *slash = strrchr(loaded->dlpi_name, '/');
    const char *name = slash ? slash + 1 : loaded->dlpi_name;
    if (name[0] && (others ? strstr(others, name) : strstr(name, "libze_intel_gpu"))) {
        search->inside = loaded->dlpi_phdr;
        search->found++;
    }
    return 0;
}

/* The API does not say which file a device comes from, so of several none is named. */
static void identify(size_t index, const zcb_device_info *device, zcb_driver_info *driver)
{
    (void)index;
    (void)device;
    driver_search search = {0};
    dl_iterate_phdr(note_if_driver, &search);
    if (search.found != 1 || !zcb_name_driver_file(search.inside, driver))
        zcb_name_driver_file_of(zcb_level_zero_function("zeInit"), driver);
}

static const char *driver_remedy(int driver_code)
{
    (void)driver_code;
    return "With an Intel GPU, install the Level Zero loader (libze1) and driver "
           "(libze-intel-gpu1), and check that this user may open /dev/dri/renderD*. "
           "ZCBUF_LEVEL_ZERO_LIBRARY can name the loader.";
}

static const char *method_remedy(const zcb_method_report *report)
{
    if (report->driver_code == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE ||
        report->driver_code == ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE)
        return "The driver could not compile SPIR-V. Intel's needs the graphics compiler (libigc) "
               "of its own release.";
    return NULL;
}

const zcb_specialist zcb_level_zero_specialist = {
    .backend = &zcb_level_zero_backend,
    .check_installation = check_installation,
    .identify = identify,
    .driver_remedy = driver_remedy,
    .method_remedy = method_remedy,
};
