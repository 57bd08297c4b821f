/* Whether the .icd files and the vendors' libraries agree, and who may use the device nodes. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "backends/opencl/specialist.h"
#include "core/error.h"
#include "util/numbers.h"

#define SYSTEM_VENDORS "/etc/OpenCL/vendors"

static const struct vendor {
    const char *word; /* in the name of any of its libraries, in either case */
    const char *pattern;
    const char *folder; /* where it is kept, if off the library path */
} vendors[] = {
    {"nvidia", "libnvidia-opencl.so.1", NULL},
    {"mali", "lib[mM]ali*.so*", NULL},
    {"igdrcl", "libigdrcl.so", "/usr/lib/x86_64-linux-gnu/intel-opencl"},
    {"amdocl", "libamdocl64.so", "/opt/rocm/lib"},
    {"vivante", "libVivanteOpenCL.so", NULL},
    {"pocl", "libpocl.so.[0-9]", NULL},
};

typedef struct entries {
    bool in_force; /* the loader reads the folder now being visited */
    bool names[ZCB_COUNT(vendors)];
} entries;

static void note_vendor(entries *seen, const char *library)
{
    for (size_t i = 0; i < ZCB_COUNT(vendors); i++)
        seen->names[i] |= library && strcasestr(library, vendors[i].word);
}

/* The loader takes the first line as it is, with any space or carriage return. Gives 0 or errno. */
static int read_entry(const zcb_survey *survey, const char *path, char library[PATH_MAX])
{
    library[0] = '\0';
    FILE *file = zcb_survey_open(survey, path);
    if (!file)
        return errno;
    if (fgets(library, PATH_MAX, file))
        library[strcspn(library, "\n")] = '\0';
    (void)fclose(file);
    return 0;
}

static bool library_is_there(zcb_survey *survey, const char *library)
{
    char path[PATH_MAX];
    /* Only the dynamic linker can expand $LIB. */
    if (strchr(library, '/'))
        return strchr(library, '$') || zcb_survey_access(survey, library, F_OK) != ENOENT;
    return zcb_survey_find_library(survey, library, path);
}

static bool check_entry(zcb_survey *survey, const char *path, void *context)
{
    entries *seen = context;
    char library[PATH_MAX];
    int error = read_entry(survey, path, library);
    if (library[0] && library_is_there(survey, library)) {
        const char *name = strrchr(library, '/');
        note_vendor(seen, name ? name : library);
        return false;
    }
    if (!seen->in_force)
        return false;
    zcb_finding *finding = zcb_survey_report(survey, "icd-broken");
    if (error)
        ZCB_SAY(finding->problem, "%s cannot be read: %s", path, strerror(error));
    else if (!library[0])
        ZCB_SAY(finding->problem, "%s names no library", path);
    else
        ZCB_SAY(finding->problem, "%s names \"%s\", which is not there", path, library);
    ZCB_SAY(finding->remedy,
            "Make it a readable file with the path of the driver's library as its only line, "
            "install that driver again, or delete the file if the driver was removed.");
    return false;
}

static void check_entries(zcb_survey *survey, entries *seen)
{
    const char *chosen = zcb_survey_variable(survey, "OCL_ICD_VENDORS");
    if (!chosen)
        chosen = zcb_survey_variable(survey, "OPENCL_VENDOR_PATH");
    /* A driver that the user has only hidden for now does not lack an entry. */
    seen->in_force = !chosen;
    zcb_survey_each(survey, SYSTEM_VENDORS, "*.icd", check_entry, seen);
    note_vendor(seen, zcb_survey_variable(survey, "OCL_ICD_FILENAMES"));
    if (!chosen)
        return;

    seen->in_force = true;
    const char *suffix = strrchr(chosen, '.');
    if (suffix && strcmp(suffix, ".icd") == 0 && strchr(chosen, '/'))
        check_entry(survey, chosen, seen);
    else if (suffix && strstr(chosen, ".so"))
        note_vendor(seen, chosen);
    zcb_survey_each(survey, chosen, "*.icd", check_entry, seen);
}

static void check_vendor(zcb_survey *survey, const struct vendor *vendor)
{
    char path[PATH_MAX];
    if (!zcb_survey_find_library(survey, vendor->pattern, path) &&
        !(vendor->folder && zcb_survey_find(survey, vendor->folder, vendor->pattern, path)))
        return;
    zcb_finding *finding = zcb_survey_report(survey, "icd-missing");
    ZCB_SAY(finding->problem,
            "%s is installed, but no .icd file names it, so the OpenCL loader cannot find it",
            path);
    ZCB_SAY(finding->remedy,
            "Write that path into " SYSTEM_VENDORS
            "/%s.icd. Without root, put the file in a folder "
            "of your own, and set OCL_ICD_VENDORS to the folder, with a slash at its end.",
            vendor->word);
}

void zcb_opencl_check_installation(zcb_survey *survey)
{
    entries seen = {0};
    check_entries(survey, &seen);
    for (size_t i = 0; i < ZCB_COUNT(vendors); i++) {
        if (!seen.names[i])
            check_vendor(survey, &vendors[i]);
    }
    zcb_survey_nodes(survey, "/dev/dri", "render*");
    zcb_survey_nodes(survey, "/dev", "mali*");
    zcb_survey_nodes(survey, "/dev", "kgsl*");
    zcb_survey_nodes(survey, "/dev", "galcore"); /* Vivante */
    zcb_survey_nodes(survey, "/dev", "kfd");     /* AMD */
}
