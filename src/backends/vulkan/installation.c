/* Whether the drivers' manifests and their libraries agree. */
#include "backends/vulkan/installation.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "core/error.h"
#include "util/numbers.h"

static const char *const system_folders[] = {
    "/etc/xdg/vulkan/icd.d",         "/etc/vulkan/icd.d",       "/usr/local/etc/vulkan/icd.d",
    "/usr/local/share/vulkan/icd.d", "/usr/share/vulkan/icd.d",
};

typedef struct manifests {
    bool in_force; /* the loader reads those now being visited */
    bool names_nvidia;
} manifests;

/* Manifests are small and flat, so the one string is found without parsing. Gives 0 or errno. */
static int read_library_path(const zcb_survey *survey, const char *path, char library[PATH_MAX])
{
    static const char key[] = "\"library_path\"";
    char text[2 * PATH_MAX];
    library[0] = '\0';
    FILE *file = zcb_survey_open(survey, path);
    if (!file)
        return errno;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    (void)fclose(file);
    const char *at = strstr(text, key);
    if (!at)
        return 0;
    at += strlen(key);
    at += strspn(at, ": \t\r\n");
    if (*at++ != '"')
        return 0;
    size_t length = 0;
    for (; *at && *at != '"' && length < PATH_MAX - 1; at++) {
        at += at[0] == '\\' && at[1];
        library[length++] = *at;
    }
    library[*at == '"' ? length : 0] = '\0';
    return 0;
}

static bool library_is_there(zcb_survey *survey, const char *manifest, const char *library)
{
    char path[PATH_MAX] = "";
    if (!strchr(library, '/'))
        return zcb_survey_find_library(survey, library, path);
    const char *name = strrchr(manifest, '/');
    if (library[0] != '/' && name)
        ZCB_SAY(path, "%.*s/", (int)(name - manifest), manifest);
    ZCB_SAY(path, "%s", library);
    /* Only the dynamic linker can expand $LIB. */
    return strchr(library, '$') || zcb_survey_access(survey, path, F_OK) != ENOENT;
}

static bool check_manifest(zcb_survey *survey, const char *path, void *context)
{
    manifests *seen = context;
    char library[PATH_MAX];
    int error = read_library_path(survey, path, library);
    if (library[0] && library_is_there(survey, path, library)) {
        seen->names_nvidia |= strstr(library, "nvidia") != NULL;
        return false;
    }
    if (!seen->in_force)
        return false;
    zcb_finding *finding = zcb_survey_report(survey, "icd-broken");
    if (error)
        ZCB_SAY(finding->problem, "%s cannot be read: %s", path, strerror(error));
    else if (!library[0])
        ZCB_SAY(finding->problem, "%s has no library_path", path);
    else
        ZCB_SAY(finding->problem, "%s names \"%s\", which is not there", path, library);
    ZCB_SAY(finding->remedy, "Install that driver again. If it was removed, delete the file, and "
                             "take it out of VK_DRIVER_FILES and VK_ICD_FILENAMES.");
    return false;
}

/* A list of files and folders, with colons between. */
static void check_listed(zcb_survey *survey, const char *list, manifests *seen)
{
    while (list && *list) {
        char path[PATH_MAX] = "";
        size_t length = strcspn(list, ":");
        ZCB_SAY(path, "%.*s", (int)length, list);
        const char *suffix = strrchr(path, '.');
        if (suffix && strcmp(suffix, ".json") == 0)
            check_manifest(survey, path, seen);
        else if (length)
            zcb_survey_each(survey, path, "*.json", check_manifest, seen);
        list += length + (list[length] == ':');
    }
}

/* Containers are often given NVIDIA's libraries, but not the manifest. */
static void check_nvidia(zcb_survey *survey)
{
    char path[PATH_MAX];
    if (!zcb_survey_find_library(survey, "libGLX_nvidia.so.0", path))
        return;
    zcb_finding *finding = zcb_survey_report(survey, "icd-missing");
    ZCB_SAY(finding->problem, "%s is installed, but no Vulkan manifest names it", path);
    ZCB_SAY(finding->remedy,
            "Write {\"file_format_version\": \"1.0.0\", \"ICD\": {\"library_path\": "
            "\"libGLX_nvidia.so.0\", \"api_version\": \"1.3.0\"}} to "
            "/etc/vulkan/icd.d/nvidia_icd.json, or to a file that VK_DRIVER_FILES names.");
}

void zcb_vulkan_check_installation(zcb_survey *survey)
{
    const char *chosen = zcb_survey_variable(survey, "VK_DRIVER_FILES");
    if (!chosen)
        chosen = zcb_survey_variable(survey, "VK_ICD_FILENAMES");
    /* A driver that the user has only hidden for now does not lack a manifest. */
    manifests seen = {.in_force = !chosen};
    for (size_t i = 0; i < ZCB_COUNT(system_folders); i++)
        zcb_survey_each(survey, system_folders[i], "*.json", check_manifest, &seen);
    seen.in_force = true;
    check_listed(survey, chosen ? chosen : zcb_survey_variable(survey, "VK_ADD_DRIVER_FILES"),
                 &seen);
    if (!seen.names_nvidia)
        check_nvidia(survey);
#ifndef ZCB_HAVE_OPENCL /* which reports the same nodes */
    zcb_survey_nodes(survey, "/dev/dri", "render*");
    zcb_survey_nodes(survey, "/dev", "mali*");
#endif
}
