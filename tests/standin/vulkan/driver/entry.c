/* What the Vulkan loader calls. It sees one driver, which has lavapipe inside. */
#include "driver.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The last in which the loader finds a driver's own entry points by their symbols alone. */
#define LOADER_INTERFACE 5

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version);
PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name);

struct lavapipe lavapipe;
static PFN_vkGetInstanceProcAddr look_up_in_lavapipe;
static __typeof__(vk_icdNegotiateLoaderICDInterfaceVersion) *negotiate_with_lavapipe;

/* Mesa gives the same addresses for every instance. */
static void bind_lavapipe(void)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance = VK_NULL_HANDLE;
    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)look_up_in_lavapipe(NULL, "vkCreateInstance");
    if (create(&info, NULL, &instance) != VK_SUCCESS)
        fatal("lavapipe gives no instance");
#define BIND(name) lavapipe.name = (PFN_##name)look_up_in_lavapipe(instance, #name);
    OWN_CALLS(BIND)
    ((PFN_vkDestroyInstance)look_up_in_lavapipe(instance, "vkDestroyInstance"))(instance, NULL);
}

static void load(void)
{
    const char *name = getenv("ZCBUF_STANDIN_VULKAN");
    model = name ? find_model(name) : NULL;
    if (!model)
        fatal("ZCBUF_STANDIN_VULKAN names no model");
    void *library = dlopen("libvulkan_lvp.so", RTLD_NOW);
    if (!library)
        fatal("%s", dlerror());
    look_up_in_lavapipe = (PFN_vkGetInstanceProcAddr)dlsym(library, "vk_icdGetInstanceProcAddr");
    *(void **)&negotiate_with_lavapipe = dlsym(library, "vk_icdNegotiateLoaderICDInterfaceVersion");
    bind_lavapipe();
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (*version > LOADER_INTERFACE)
        *version = LOADER_INTERFACE;
    return negotiate_with_lavapipe(version);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Lavapipe decides which names exist, by the version and the extensions in use. */
static PFN_vkVoidFunction prefer_own(const char *name, PFN_vkVoidFunction lavapipes)
{
#define OWN_ROW(call) {#call, (PFN_vkVoidFunction)(call)},
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } own[] = {OWN_CALLS(OWN_ROW)};

    for (size_t i = 0; lavapipes && i < LENGTH(own); i++) {
        if (!starts_with(name, own[i].name))
            continue;
        const char *suffix = name + strlen(own[i].name);
        if (!*suffix || strcmp(suffix, "KHR") == 0)
            return own[i].function;
    }
    /* These would hand lavapipe a queue or a semaphore that it did not make. */
    return starts_with(name, "vkQueue") || starts_with(name, "vkSetDebugUtils") ? NULL : lavapipes;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    return prefer_own(name, look_up_in_lavapipe(instance, name));
}

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char *name)
{
    if (starts_with(name, "vkStandin"))
        return control_function(name);
    /* Lavapipe's device has this extension whether or not the program asked for it. */
    if (strcmp(name, "vkGetMemoryHostPointerPropertiesEXT") == 0 &&
        !(device_of(device)->enabled_imports & HOST_POINTER))
        return NULL;
    return prefer_own(name, lavapipe.vkGetDeviceProcAddr(device, name));
}
