/* What can be said of NVIDIA's driver and its installation. */
#include "core/specialist.h"

#include <stdlib.h>
#include <string.h>

#include "backends/cuda/backend.h"

static void check_installation(zcb_survey *survey)
{
    char node[PATH_MAX];
    char library[PATH_MAX];
    if (!zcb_survey_variable(survey, "ZCBUF_CUDA_LIBRARY") &&
        zcb_survey_find(survey, "/dev", "nvidia[0-9]*", node) &&
        !zcb_survey_find_library(survey, "libcuda.so.1", library)) {
        zcb_finding *finding = zcb_survey_report(survey, "no-library");
        ZCB_SAY(finding->problem, "%s is there, but libcuda.so.1 is in no library folder", node);
        ZCB_SAY(finding->remedy,
                "Install the libraries of the same NVIDIA release as the kernel module. A "
                "container needs \"compute\" in NVIDIA_DRIVER_CAPABILITIES.");
    }
    zcb_survey_nodes(survey, "/dev", "nvidia[0-9]*");
    zcb_survey_nodes(survey, "/dev", "nvidiactl");
    zcb_survey_nodes(survey, "/dev", "nvidia-uvm");
    /* Jetson's. */
    zcb_survey_nodes(survey, "/dev", "nvmap");
    zcb_survey_nodes(survey, "/dev", "nvhost-ctrl-gpu");
}

/* The API tells only the CUDA version. The release is in the file's name, except on Jetson, where
 * that is libcuda.so.1.1. */
static void identify(size_t index, const zcb_device_info *device, zcb_driver_info *driver)
{
    static const char stem[] = "/libcuda.so.";
    (void)index;
    (void)device;
    zcb_name_driver_file_of(zcb_cuda_function("cuInit"), driver);
    const char *name = strrchr(driver->file, '/');
    if (!name || strncmp(name, stem, strlen(stem)) != 0)
        return;
    const char *release = name + strlen(stem);
    if (strtoul(release, NULL, 10) >= 100) {
        ZCB_SAY(driver->release, "%s", release);
        ZCB_SAY(driver->release_text, "NVIDIA driver %s", release);
    }
}

static const char *driver_remedy(int driver_code)
{
    enum {
        STUB_LIBRARY = 34 /* newer than 10.2's header */
    };
    switch (driver_code) {
    case 0:
        return "With an NVIDIA GPU, install its driver (CUDA 10.2 or later), or name libcuda.so.1 "
               "in ZCBUF_CUDA_LIBRARY.";
    case STUB_LIBRARY:
        return "That library is the toolkit's stub for linking. Take its stubs folder out of "
               "LD_LIBRARY_PATH.";
    case CUDA_ERROR_NO_DEVICE:
        return "The library sees no GPU. Check CUDA_VISIBLE_DEVICES, that the kernel module is "
               "loaded, and that a container was given the GPU.";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
        return "libcuda.so.1 and the kernel module are of different releases. Reboot after an "
               "upgrade, and take any cuda/compat folder out of the library path.";
    default:
        return "See whether nvidia-smi finds the GPU and whether the module nvidia_uvm is loaded. "
               "dmesg may name the cause.";
    }
}

static const char *method_remedy(const zcb_method_report *report)
{
    if (report->driver_code == CUDA_ERROR_OUT_OF_MEMORY)
        return "The driver could not get or pin the memory. See what else is using the GPU, and "
               "whether a container limits memory.";
    if (strcmp(report->name, "cuda.dma_buf") == 0 && report->driver_code)
        return "The driver refused a dma-buf from the system's heap. See dmesg, and try the latest "
               "JetPack. zcb_wrap_fd goes on to the descriptor's mapping, which it shares or "
               "mirrors.";
    return NULL;
}

const zcb_specialist zcb_cuda_specialist = {
    .backend = &zcb_cuda_backend,
    .check_installation = check_installation,
    .identify = identify,
    .driver_remedy = driver_remedy,
    .method_remedy = method_remedy,
};
