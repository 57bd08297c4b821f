#include "backends/vulkan/driver.h"

#include <pthread.h>

#include "core/error.h"
#include "os/library.h"
#include "util/hot.h"

static pthread_mutex_t load_lock = PTHREAD_MUTEX_INITIALIZER;
static PFN_vkGetInstanceProcAddr system_loader;
static VkInstance own_instance;

static zcb_status load_locked(void)
{
    if (system_loader)
        return ZCB_OK;
    const char *named = zcb_environment("ZCBUF_VULKAN_LIBRARY");
    const char *why;
#ifdef __ANDROID__
    const char *file = named ? named : "libvulkan.so";
#else
    const char *file = named ? named : "libvulkan.so.1";
#endif
    void *opened = zcb_library_open(file, &why);
    if (!opened)
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "no Vulkan driver%s: %s",
                        named ? " (ZCBUF_VULKAN_LIBRARY is set)" : "", why);
    if (!zcb_watch_forks())
        return ZCB_OUT_OF_MEMORY();
    system_loader =
        (PFN_vkGetInstanceProcAddr)zcb_library_function(opened, "vkGetInstanceProcAddr");
    if (!system_loader)
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "%s lacks vkGetInstanceProcAddr", file);
    return ZCB_OK;
}

zcb_status zcb_vulkan_load(PFN_vkGetInstanceProcAddr *get_instance_proc_addr)
{
    ZCB_TRY(zcb_check_not_forked());
    pthread_mutex_lock(&load_lock);
    zcb_status status = load_locked();
    *get_instance_proc_addr = system_loader;
    pthread_mutex_unlock(&load_lock);
    return status;
}

static zcb_status create_instance_locked(void)
{
    if (own_instance)
        return ZCB_OK;
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)system_loader(NULL, "vkCreateInstance");
    if (!create || !system_loader(NULL, "vkEnumerateInstanceVersion"))
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "the loader has Vulkan 1.0, and zcbuf needs Vulkan 1.1");
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pEngineName = "zcbuf",
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance made;
    if (zcb_vulkan_check("vkCreateInstance", create(&info, NULL, &made)) != ZCB_OK)
        return ZCB_FAIL_DRIVER(ZCB_ERR_NO_DEVICE, zcb_driver_error(), "no Vulkan driver: %s",
                               zcb_error());
    own_instance = made;
    return ZCB_OK;
}

zcb_status zcb_vulkan_context_at(size_t index, zcb_vulkan_context *context)
{
    *context =
        (zcb_vulkan_context){.struct_size = sizeof *context, .api_version = VK_API_VERSION_1_2};
    ZCB_TRY(zcb_vulkan_load(&context->get_instance_proc_addr));
    pthread_mutex_lock(&load_lock);
    zcb_status status = create_instance_locked();
    context->instance = own_instance;
    pthread_mutex_unlock(&load_lock);
    ZCB_TRY(status);

    zcb_vulkan_calls calls;
    VkPhysicalDevice found[ZCB_VULKAN_MOST_DEVICES];
    uint32_t count = ZCB_VULKAN_MOST_DEVICES;
    ZCB_TRY(zcb_vulkan_bind_instance(context, &calls));
    if (ZCB_VK(calls, vkEnumeratePhysicalDevices, context->instance, &count, found) != ZCB_OK)
        return ZCB_FAIL_DRIVER(ZCB_ERR_NO_DEVICE, zcb_driver_error(),
                               "the Vulkan drivers have no device: %s", zcb_error());
    if (!count)
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "the Vulkan drivers have no device");
    if (index >= count)
        return ZCB_END;
    context->physical_device = found[index];
    return ZCB_OK;
}

static PFN_vkVoidFunction note_if_missing(PFN_vkVoidFunction function, const char *name,
                                          const char **missing)
{
    if (!function && !*missing)
        *missing = name;
    return function;
}

static zcb_status check_none_missing(const char *missing)
{
    if (!missing)
        return ZCB_OK;
    return ZCB_FAIL(ZCB_ERR_NO_DEVICE,
                    "the driver lacks %s, and zcbuf needs Vulkan 1.1 with timeline semaphores",
                    missing);
}

zcb_status zcb_vulkan_bind_instance(const zcb_vulkan_context *context, zcb_vulkan_calls *calls)
{
    const char *missing = NULL;
#define FROM_INSTANCE(name)                                                                        \
    calls->name = (PFN_##name)note_if_missing(                                                     \
        context->get_instance_proc_addr(context->instance, #name), #name, &missing);
    ZCB_VULKAN_INSTANCE_CALLS(FROM_INSTANCE)
    return check_none_missing(missing);
}

static PFN_vkVoidFunction either(PFN_vkVoidFunction first, PFN_vkVoidFunction second)
{
    return first ? first : second;
}

zcb_status zcb_vulkan_bind_device(VkDevice device, zcb_vulkan_calls *calls)
{
    PFN_vkGetDeviceProcAddr find = calls->vkGetDeviceProcAddr;
    const char *missing = NULL;
#define REQUIRED(name)                                                                             \
    calls->name = (PFN_##name)note_if_missing(find(device, #name), #name, &missing);
#define PROMOTED(name)                                                                             \
    calls->name = (PFN_##name)either(find(device, #name "KHR"), find(device, #name));
#define OPTIONAL(name) calls->name = (PFN_##name)find(device, #name);
    ZCB_VULKAN_DEVICE_CALLS(REQUIRED)
    ZCB_VULKAN_PROMOTED_CALLS(PROMOTED)
    ZCB_VULKAN_EXTENSION_CALLS(OPTIONAL)
    if (!calls->vkWaitSemaphores || !calls->vkGetSemaphoreCounterValue)
        missing = "vkWaitSemaphores";
    return check_none_missing(missing);
}

static const char *result_name(VkResult code)
{
#define NAMED(name)                                                                                \
    case name:                                                                                     \
        return #name;
    switch (code) {
        NAMED(VK_ERROR_OUT_OF_HOST_MEMORY)
        NAMED(VK_ERROR_OUT_OF_DEVICE_MEMORY)
        NAMED(VK_ERROR_INITIALIZATION_FAILED)
        NAMED(VK_ERROR_DEVICE_LOST)
        NAMED(VK_ERROR_MEMORY_MAP_FAILED)
        NAMED(VK_ERROR_LAYER_NOT_PRESENT)
        NAMED(VK_ERROR_EXTENSION_NOT_PRESENT)
        NAMED(VK_ERROR_FEATURE_NOT_PRESENT)
        NAMED(VK_ERROR_INCOMPATIBLE_DRIVER)
        NAMED(VK_ERROR_TOO_MANY_OBJECTS)
        NAMED(VK_ERROR_UNKNOWN)
        NAMED(VK_ERROR_OUT_OF_POOL_MEMORY)
        NAMED(VK_ERROR_INVALID_EXTERNAL_HANDLE)
        NAMED(VK_ERROR_VALIDATION_FAILED_EXT)
    default:
        return "an unlisted code";
    }
}

ZCB_HOT zcb_status zcb_vulkan_check(const char *call, VkResult code)
{
    if (code >= VK_SUCCESS)
        return ZCB_OK;
    bool no_memory = code == VK_ERROR_OUT_OF_HOST_MEMORY || code == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
                     code == VK_ERROR_TOO_MANY_OBJECTS;
    return ZCB_FAIL_DRIVER(no_memory ? ZCB_ERR_NO_MEMORY : ZCB_ERR_DRIVER, (int)code,
                           "%s failed with %s (%d)", call, result_name(code), (int)code);
}
