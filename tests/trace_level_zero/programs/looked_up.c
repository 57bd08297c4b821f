/* Opens the loader and looks its functions up, as SYCL's adapters do. Uploads 1000 bytes.
 * With an argument, the loader calls its own functions directly, as if linked with -Bsymbolic. */
#include <dlfcn.h>
#include <level_zero/ze_api.h>

#define FAILS(function, ...) ((__typeof__(function) *)dlsym(loader, #function))(__VA_ARGS__)

int main(int argc, char **argv)
{
    (void)argv;
    static char bytes[1000];
    uint32_t count = 1;
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    ze_command_list_handle_t list;
    void *memory;
    ze_context_desc_t context_desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    ze_command_queue_desc_t list_desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                         .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    ze_device_mem_alloc_desc_t memory_desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};

    void *loader = dlopen("libze_loader.so.1", RTLD_NOW | (argc > 1 ? RTLD_DEEPBIND : 0));
    return !loader || FAILS(zeInit, 0) || FAILS(zeDriverGet, &count, &driver) ||
           FAILS(zeDeviceGet, driver, &count, &device) ||
           FAILS(zeContextCreate, driver, &context_desc, &context) ||
           FAILS(zeCommandListCreateImmediate, context, device, &list_desc, &list) ||
           FAILS(zeMemAllocDevice, context, &memory_desc, sizeof bytes, 0, device, &memory) ||
           FAILS(zeCommandListAppendMemoryCopy, list, memory, bytes, sizeof bytes, NULL, 0, NULL) ||
           FAILS(zeMemFree, context, memory) || FAILS(zeCommandListDestroy, list) ||
           FAILS(zeContextDestroy, context);
}
