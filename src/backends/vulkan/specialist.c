/* What can be said of Vulkan's drivers, and what to do about them. */
#include "core/specialist.h"

#include <link.h>
#include <string.h>

#include "backends/vulkan/backend.h"
#include "backends/vulkan/installation.h"
#include "util/numbers.h"

/* Layers and the loader stand before every function of a driver, so its file is known by name. */
static const struct driver_file {
    uint32_t id; /* a VkDriverId */
    const char *stem;
} driver_files[] = {
    {1, "amdvlk"},
    {2, "amdvlk"},
    {3, "libvulkan_radeon"},
    {4, "libGLX_nvidia"},
    {4, "libEGL_nvidia"},
    {6, "libvulkan_intel."},
    {9, "mali"},
    {10, "swiftshader"},
    {13, "libvulkan_lvp"},
    {18, "libvulkan_freedreno"},
    {19, "libvulkan_broadcom"},
    {20, "libvulkan_panfrost"},
    {22, "libvulkan_virtio"},
    {24, "libvulkan_nouveau"},
};

typedef struct search {
    const char *stem;
    const void *found; /* an address in the file */
} search;

static int match_loaded(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    search *wanted = context;
    const char *name = strrchr(object->dlpi_name, '/');
    if (name && strcasestr(name, wanted->stem))
        wanted->found = object->dlpi_phdr;
    return wanted->found != NULL;
}

static void identify(size_t index, const zcb_device_info *device, zcb_driver_info *driver)
{
    (void)device;
    zcb_vulkan_context context;
    zcb_vulkan_calls calls;
    zcb_vulkan_physical physical;
    if (zcb_vulkan_context_at(index, &context) != ZCB_OK ||
        zcb_vulkan_examine(&context, &calls, &physical) != ZCB_OK)
        return;
    search wanted = {0};
    for (size_t i = 0; i < ZCB_COUNT(driver_files) && !wanted.found; i++) {
        wanted.stem = driver_files[i].stem;
        if (driver_files[i].id == (uint32_t)physical.driver.driverID)
            dl_iterate_phdr(match_loaded, &wanted);
    }
    zcb_name_driver_file(wanted.found, driver);
}

static const char *driver_remedy(int driver_code)
{
    switch (driver_code) {
    case 0:
        return "Install the Vulkan loader (libvulkan1) and the GPU's driver, with Vulkan 1.1 and "
               "timeline semaphores at least, or name a loader in ZCBUF_VULKAN_LIBRARY.";
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return "The loader found no driver. Install the GPU's (mesa-vulkan-drivers for AMD, Intel "
               "and many Arm boards), and check VK_DRIVER_FILES and VK_ICD_FILENAMES. An NVIDIA "
               "container needs \"graphics\" in NVIDIA_DRIVER_CAPABILITIES.";
    case VK_ERROR_LAYER_NOT_PRESENT:
        return "A layer that VK_INSTANCE_LAYERS names is not installed.";
    default:
        return "See whether vulkaninfo finds the GPU; with VK_LOADER_DEBUG=error,warn the loader "
               "says what it tried.";
    }
}

static const char *method_remedy(const zcb_method_report *report)
{
    switch (report->driver_code) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return "The driver could not get or pin the memory. See what else is using the GPU, and "
               "whether a container limits memory.";
    case VK_ERROR_INVALID_EXTERNAL_HANDLE:
        return "The driver lists the extension but refuses this memory. Let zcbuf allocate the "
               "buffer, or accept a copy.";
    default:
        return NULL;
    }
}

const zcb_specialist zcb_vulkan_specialist = {
    .backend = &zcb_vulkan_backend,
    .check_installation = zcb_vulkan_check_installation,
    .identify = identify,
    .driver_remedy = driver_remedy,
    .method_remedy = method_remedy,
};
