#include "tools/trace/cuda/find_cupti.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/trace/record/recorder.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

enum {
    OLDEST_MAJOR = 11,
    LAST_MINOR_OF_11 = 8,
};

/* What the libraries that are loaded already say of where CUPTI is. Unknown paths are empty. */
typedef struct clues {
    char cupti[PATH_MAX];
    char runtime_folder[PATH_MAX];
    char python_packages[PATH_MAX];
} clues;

cupti_functions cupti;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void keep(char kept[PATH_MAX], const char *path, const char *end)
{
    snprintf(kept, PATH_MAX, "%.*s", (int)(end - path), path);
}

static int gather_clues(struct dl_phdr_info *loaded, size_t size, void *argument)
{
    (void)size;
    clues *found = argument;
    const char *path = loaded->dlpi_name;
    const char *slash = path ? strrchr(path, '/') : NULL;
    if (!slash)
        return 0;
    /* Some wheels rename their copy, as libcupti-1a2b3c4d.so.12. */
    if (starts_with(slash, "/libcupti.so") || starts_with(slash, "/libcupti-"))
        keep(found->cupti, path, path + strlen(path));
    if (starts_with(slash, "/libcudart"))
        keep(found->runtime_folder, path, slash);
    const char *packages = strstr(path, "-packages/");
    if (packages && (!found->python_packages[0] || strstr(packages, "/nvidia/")))
        keep(found->python_packages, path, packages + strlen("-packages"));
    return 0;
}

static void *open_library(const char *path)
{
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
}

static void *open_under(const char *root, const char *folder, const char *soname)
{
    char path[PATH_MAX];
    if (!root || !*root ||
        snprintf(path, sizeof path, "%s/%s/%s", root, folder, soname) >= PATH_MAX)
        return NULL;
    return open_library(path);
}

static void *open_anywhere(const char *soname, int major, const clues *found)
{
    char versioned_toolkit[32];
    char wheel[32];
    snprintf(versioned_toolkit, sizeof versioned_toolkit, "/usr/local/cuda-%d", major);
    snprintf(wheel, sizeof wheel, "nvidia/cu%d/lib", major);
    const char *const toolkits[] = {getenv("CUDA_HOME"),    getenv("CUDA_PATH"),
                                    getenv("CONDA_PREFIX"), "/usr/local/cuda",
                                    versioned_toolkit,      "/opt/cuda"};
    static const char *const folders[] = {"lib64", "lib", "extras/CUPTI/lib64"};

    void *library = open_library(soname);
    if (!library)
        library = open_under(found->runtime_folder, ".", soname);
    for (size_t i = 0; !library && i < COUNT(toolkits) * COUNT(folders); i++)
        library = open_under(toolkits[i / COUNT(folders)], folders[i % COUNT(folders)], soname);
    if (!library)
        library = open_under(found->python_packages, wheel, soname);
    return library ? library : open_under(found->python_packages, "nvidia/cuda_cupti/lib", soname);
}

/* The newest that the driver can serve. Until CUDA 12 each minor release had its own soname. */
static void *search(int driver_version, const clues *found)
{
    char soname[32];
    void *library = NULL;
    for (int major = driver_version / 1000; !library && major > OLDEST_MAJOR; major--) {
        snprintf(soname, sizeof soname, "libcupti.so.%d", major);
        library = open_anywhere(soname, major, found);
    }
    for (int minor = LAST_MINOR_OF_11; !library && minor >= 0; minor--) {
        snprintf(soname, sizeof soname, "libcupti.so.%d.%d", OLDEST_MAJOR, minor);
        library = open_anywhere(soname, OLDEST_MAJOR, found);
    }
    return library;
}

static void *find(int driver_version)
{
    /* Two copies of CUPTI in a process would fight over the driver. */
    static clues found;
    dl_iterate_phdr(gather_clues, &found);
    void *library = found.cupti[0] ? open_library(found.cupti) : NULL;
    if (library)
        return library;

    const char *chosen = getenv("ZCBUF_CUPTI");
    if (chosen && *chosen) {
        library = open_library(chosen);
        if (!library)
            trace_gap("CUDA is not traced: set ZCBUF_CUPTI to the path of a libcupti that loads, "
                      "or unset it (%s).",
                      dlerror());
        return library;
    }
    library = search(driver_version, &found);
    if (!library)
        trace_gap("CUDA is not traced: no libcupti for CUDA %d was found. Install the toolkit's "
                  "CUPTI or pip's nvidia-cuda-cupti, or set ZCBUF_CUPTI to its path.",
                  driver_version / 1000);
    return library;
}

static void *look_up(void *library, const char *name, const char **missing)
{
    void *function = dlsym(library, name);
    if (!function)
        *missing = name;
    return function;
}

bool cupti_load(int driver_version)
{
    if (driver_version / 1000 < OLDEST_MAJOR) {
        trace_gap("CUDA is not traced: that takes a driver for CUDA %d or later.", OLDEST_MAJOR);
        return false;
    }
    void *library = find(driver_version);
    if (!library)
        return false;
    const char *missing = NULL;
#define LOOK_UP(name) cupti.name = (__typeof__(name) *)look_up(library, #name, &missing);
    CUPTI_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
    if (missing)
        trace_gap("CUDA is not traced: the library taken for CUPTI has no %s. Set ZCBUF_CUPTI to "
                  "the path of the toolkit's libcupti.",
                  missing);
    return !missing;
}

const char *cupti_result_name(CUptiResult result)
{
    const char *name = NULL;
    return cupti.cuptiGetResultString(result, &name) == CUPTI_SUCCESS && name ? name
                                                                              : "an unknown error";
}
