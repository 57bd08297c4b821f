#include "scenes.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "gpu.h"

enum {
    SIZE = 1 << 20
};

static unsigned char pageable[SIZE], returned[SIZE];
static unsigned char *host, *shared, *device;

#define COPY(list, to, from, size) zeCommandListAppendMemoryCopy(list, to, from, size, NO_EVENTS)

static void directions(void)
{
    shared = shared_usm(SIZE);
    MARK("up", COPY(gpu.blocking, device, pageable, 100000));
    MARK("down", COPY(gpu.blocking, returned, device, 1000));
    REQUIRE(!memcmp(returned, pageable, 1000));
    CHECK(COPY(gpu.blocking, device + 64, host + 64, 200));
    CHECK(COPY(gpu.blocking, host, device, 30));
    CHECK(COPY(gpu.blocking, device, shared, 4));
    CHECK(COPY(gpu.blocking, device + 5000, device, 5000));
    CHECK(COPY(gpu.blocking, returned, pageable, 60000));
    CHECK(COPY(gpu.blocking, host, pageable, 700000));
    REQUIRE(COPY(gpu.blocking, device + 1, pageable, SIZE) != ZE_RESULT_SUCCESS);
    free_usm(shared);
}

static ze_image_handle_t new_image(ze_image_format_layout_t layout)
{
    ze_image_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_IMAGE_DESC,
                            .type = ZE_IMAGE_TYPE_2D,
                            .format.layout = layout,
                            .width = 64,
                            .height = 32,
                            .depth = 5}; /* which a 2D image ignores */
    ze_image_handle_t image;
    CHECK(zeImageCreate(gpu.context, gpu.device, &desc, &image));
    return image;
}

static void shapes(void)
{
    ze_command_list_handle_t list = gpu.blocking;
    ze_copy_region_t flat = {.originX = 8, .originY = 2, .width = 100, .height = 7};
    CHECK(zeCommandListAppendMemoryCopyRegion(list, device, &flat, 256, 0, pageable, &flat, 512, 0,
                                              NO_EVENTS));
    REQUIRE(zeCommandListAppendMemoryCopyRegion(list, device, NULL, 256, 0, pageable, NULL, 512, 0,
                                                NO_EVENTS) != ZE_RESULT_SUCCESS);
    CHECK(zeCommandListAppendMemoryCopyFromContext(list, host, gpu.context, device, 99, NO_EVENTS));

    ze_image_handle_t first = new_image(ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8);
    ze_image_handle_t second = new_image(ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8);
    ze_image_region_t corner = {.width = 10, .height = 3, .depth = 1};
    CHECK(zeCommandListAppendImageCopyFromMemory(list, first, pageable, NULL, NO_EVENTS));
    CHECK(zeCommandListAppendImageCopy(list, second, first, NO_EVENTS));
    CHECK(zeCommandListAppendImageCopyRegion(list, second, first, &corner, &corner, NO_EVENTS));
    CHECK(zeCommandListAppendImageCopyToMemory(list, returned, second, &corner, NO_EVENTS));
    REQUIRE(!memcmp(returned + 40, pageable + 256, 40));
    CHECK(zeImageDestroy(first));
    CHECK(zeImageDestroy(second));
}

static void odd_image(void)
{
    ze_image_handle_t image = new_image(ZE_IMAGE_FORMAT_LAYOUT_P8);
    CHECK(zeCommandListAppendImageCopyFromMemory(gpu.blocking, image, pageable, NULL, NO_EVENTS));
    CHECK(zeImageDestroy(image));
}

static void replay(void)
{
    ze_command_queue_handle_t queue = new_queue(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    ze_command_list_handle_t list = new_list();
    MARK("append", COPY(list, device, pageable, 3000));
    CHECK(zeCommandListAppendBarrier(list, NO_EVENTS));
    append_gray(list, device, host, 1000);
    REQUIRE(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL) != ZE_RESULT_SUCCESS);
    CHECK(zeCommandListClose(list));
    for (unsigned frame = 0; frame < 5; frame++) {
        paint(pageable, 1000, frame);
        CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
        CHECK(zeCommandQueueSynchronize(queue, UINT64_MAX));
        require_gray(pageable, host, 1000);
    }

    CHECK(zeCommandListReset(list));
    CHECK(COPY(list, returned, device, 7));
    CHECK(zeCommandListClose(list));
    CHECK(zeCommandQueueExecuteCommandLists(queue, 2, (ze_command_list_handle_t[]){list, list},
                                            NULL));
    CHECK(zeCommandQueueSynchronize(queue, UINT64_MAX));
    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandQueueDestroy(queue));
}

static void discard(void)
{
    ze_command_queue_handle_t queue = new_queue(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    ze_command_list_handle_t list = new_list();
    CHECK(COPY(list, device, pageable, 1000));
    CHECK(zeCommandListClose(list));
    CHECK(zeCommandListDestroy(list));

    list = new_list();
    CHECK(COPY(list, device, pageable, 200));
    CHECK(zeCommandListReset(list));
    CHECK(zeCommandListClose(list));
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandQueueDestroy(queue));
}

static void long_list(void)
{
    ze_command_list_handle_t list = new_list();
    for (int i = 0; i <= 1 << 16; i++)
        CHECK(COPY(list, device, host, 1));
    CHECK(zeCommandListDestroy(list));
}

static void waits(void)
{
    ze_event_pool_desc_t pool_desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                      .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                      .count = 1};
    ze_event_desc_t event_desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC};
    ze_event_pool_handle_t pool;
    ze_event_handle_t event;
    CHECK(zeEventPoolCreate(gpu.context, &pool_desc, 0, NULL, &pool));
    CHECK(zeEventCreate(pool, &event_desc, &event));
    REQUIRE(zeEventHostSynchronize(event, 0) == ZE_RESULT_NOT_READY);
    REQUIRE(zeEventHostSynchronize(event, 1000) == ZE_RESULT_NOT_READY);

    ze_command_list_handle_t list = new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    CHECK(zeCommandListAppendMemoryCopy(list, device, host, SIZE, event, 0, NULL));
    CHECK(zeEventHostSynchronize(event, UINT64_MAX));
    CHECK(zeCommandListAppendMemoryCopy(gpu.blocking, host, device, SIZE, NULL, 1, &event));
    CHECK(zeCommandListDestroy(list));
    CHECK(zeEventDestroy(event));
    CHECK(zeEventPoolDestroy(pool));

    ze_command_queue_handle_t queue = new_queue(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
    ze_fence_desc_t fence_desc = {.stype = ZE_STRUCTURE_TYPE_FENCE_DESC};
    ze_fence_handle_t fence;
    CHECK(zeFenceCreate(queue, &fence_desc, &fence));
    list = new_list();
    CHECK(zeCommandListClose(list));
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
    CHECK(zeFenceHostSynchronize(fence, UINT64_MAX));
    CHECK(zeCommandListDestroy(list));
    CHECK(zeFenceDestroy(fence));
    CHECK(zeCommandQueueDestroy(queue));
}

static void prefetch(void)
{
    shared = shared_usm(SIZE);
    paint(shared, 1000, 0);
    CHECK(zeCommandListAppendMemoryPrefetch(gpu.blocking, shared, 8192));
    CHECK(zeCommandListAppendMemoryPrefetch(gpu.blocking, host, 4096));
    append_gray(gpu.blocking, shared, host, 1000);
    require_gray(shared, host, 1000);
    free_usm(shared);
}

static void freed(void)
{
    free_usm(shared_usm(1));
    append_gray(gpu.blocking, host, device, 1000);
}

static void imports(void)
{
    void *fresh = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(fresh != MAP_FAILED);
    struct {
        ze_base_desc_t base;
        void *address;
        uint64_t size;
    } own = {{.stype = (ze_structure_type_t)0x00020037}, fresh, SIZE};
    ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, .pNext = &own};
    void *imported;
    MARK("import", zeMemAllocHost(gpu.context, &desc, SIZE, 0, &imported));
    CHECK(COPY(gpu.blocking, device, imported, 1000));
    free_usm(imported);

    ze_result_t (*import)(ze_driver_handle_t, void *, size_t);
    ze_result_t (*release)(ze_driver_handle_t, void *);
    CHECK(zeDriverGetExtensionFunctionAddress(gpu.driver, "zexDriverImportExternalPointer",
                                              (void **)&import));
    CHECK(zeDriverGetExtensionFunctionAddress(gpu.driver, "zexDriverReleaseImportedPointer",
                                              (void **)&release));
    MARK("pointer", import(gpu.driver, pageable, 8000));
    CHECK(COPY(gpu.blocking, device, pageable + 7800, 200));
    CHECK(COPY(gpu.blocking, device, pageable + 8000, 30));
    CHECK(release(gpu.driver, pageable));
    CHECK(COPY(gpu.blocking, device, pageable, 4));
}

static void *run_lists(void *own_bytes)
{
    ze_command_queue_handle_t queue = new_queue(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    for (int i = 0; i < 500; i++) {
        ze_command_list_handle_t list = new_list();
        CHECK(COPY(list, own_bytes, pageable, 10));
        CHECK(zeCommandListClose(list));
        CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
        CHECK(zeCommandQueueSynchronize(queue, UINT64_MAX));
        CHECK(zeCommandListDestroy(list));
    }
    CHECK(zeCommandQueueDestroy(queue));
    return NULL;
}

static void threads(void)
{
    pthread_t others[4];
    for (size_t i = 0; i < 4; i++)
        REQUIRE(!pthread_create(&others[i], NULL, run_lists, device + 64 * i));
    for (size_t i = 0; i < 4; i++)
        pthread_join(others[i], NULL);
}

void play_scene(const char *name)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"directions", directions}, {"shapes", shapes},     {"odd-image", odd_image},
                  {"replay", replay},         {"discard", discard},   {"long-list", long_list},
                  {"waits", waits},           {"prefetch", prefetch}, {"imports", imports},
                  {"threads", threads},       {"freed", freed}};
    size_t i = 0;
    while (strcmp(scenes[i].name, name) != 0)
        require(++i < sizeof scenes / sizeof *scenes, "there is no such scene");
    gpu_open();
    paint(pageable, SIZE / 3, 0);
    host = host_usm(SIZE);
    device = device_usm(SIZE);
    scenes[i].play();
    free_usm(host);
    free_usm(device);
    gpu_close();
}
