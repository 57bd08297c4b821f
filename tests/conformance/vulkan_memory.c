/* Vulkan's memory: its types, its granules and atoms, and its limit on allocations. */
#include "vulkan_spy.h"

#include "tests/common/descriptors.h"

#define HOST_POINTER "vulkan.host_pointer"

static bool shares(const char *method)
{
    return proof_of(method).verdict == ZCB_SHARED;
}

static void require_sharing_by(const char *method)
{
    if (!shares(method))
        skip_because("%s is not proved to share", method);
}

static const char *chosen_for(zcb_desc *desc)
{
    desc->size = MIB;
    return info_of(alloc_on(rig.device, desc)).method;
}

#define CHOSEN(...) chosen_for(ZCB_DESC(__VA_ARGS__))

TEST_ONCE_ON("vulkan", read_back_gets_cached_memory_or_a_copy)
{
    const char *cached = shares("vulkan.cached")         ? "vulkan.cached"
                         : shares(HOST_POINTER)          ? HOST_POINTER
                         : shares("vulkan.non_coherent") ? "vulkan.non_coherent"
                                                         : "vulkan.mirror";
    assert_string_equal(CHOSEN(.flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE), cached);
    assert_string_equal(CHOSEN(.flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE), cached);
    CHECK(
        !is_mirror(CHOSEN(.flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE, .cpu_use = ZCB_CPU_FILLS)));
}

static void read_huge_page_setting(const char *name, char text[static 64])
{
    char path[128];
    snprintf(path, sizeof path, "/sys/kernel/mm/transparent_hugepage/%s", name);
    FILE *file = fopen(path, "r");
    if (!file)
        skip_because("the system has no huge pages");
    CHECK(fgets(text, 64, file));
    CHECK(fclose(file) == 0);
}

TEST_ONCE_ON("vulkan", nvidias_driver_alone_is_given_huge_pages_for_large_buffers)
{
    require_sharing_by("vulkan.cached");
    require_sharing_by(HOST_POINTER);
    char text[64];
    read_huge_page_setting("enabled", text);
    bool is_given = runtime_is("standin-vulkan-discrete|nvidia") &&
                    rig.info.kind == ZCB_DEVICE_DISCRETE && !mentions(text, "[never]");
    read_huge_page_setting("hpage_pmd_size", text);
    zcb_desc *desc = ZCB_DESC(.flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE);
    desc->size = strtoul(text, NULL, 10);
    assert_string_equal(info_of(alloc_on(rig.device, desc)).method,
                        is_given ? HOST_POINTER : "vulkan.cached");
    desc->size--;
    assert_string_equal(info_of(alloc_on(rig.device, desc)).method, "vulkan.cached");
}

TEST_ONCE_ON("vulkan", a_card_takes_an_upload_in_its_own_memory_while_there_is_room)
{
    if (rig.info.kind != ZCB_DEVICE_DISCRETE)
        skip_because("the device is not across a link");
    require_sharing_by("vulkan.device_local");
    zcb_desc upload = *ZCB_DESC(.flow = ZCB_TO_GPU, .cpu_use = ZCB_CPU_FILLS);
    for (upload.gpu_use = ZCB_USE_UNKNOWN; upload.gpu_use <= ZCB_USE_MANY; upload.gpu_use++) {
        zcb_desc desc = upload;
        assert_string_equal(chosen_for(&desc), "vulkan.device_local");
    }
    if (!runtime_is("standin"))
        return;
    upload.gpu_use = ZCB_USE_ONCE;
    upload.size = 65 * MIB;
    zcb_buffer *too_large = NULL;
    OK(zcb_alloc(rig.device, &upload, &too_large));
    const char *method = info_of(too_large).method;
    OK(zcb_release(too_large));
    /* The first, where the system has huge pages. */
    CHECK(strcmp(method, HOST_POINTER) == 0 || strcmp(method, "vulkan.cached") == 0);
}

/* NVIDIA's driver is kept from pages that it cannot pin, and a memfd's are not among those. */
TEST_ONCE_ON("vulkan", a_card_shares_a_memfd)
{
    if (rig.info.kind != ZCB_DEVICE_DISCRETE)
        skip_because("the device is not across a link");
    require_sharing_by(HOST_POINTER);
    zcb_buffer *buffer = WRAP_FD(new_memfd(SMALL, 0), 0, .size = SMALL, .gpu_use = ZCB_USE_ONCE);
    assert_string_equal(info_of(buffer).method, HOST_POINTER);
    check_on_gpu(buffer);
}

static size_t import_alignment(void)
{
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT host = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &host};
    require_sharing_by(HOST_POINTER);
    rig_gpu()->vk.GetPhysicalDeviceProperties2(rig_gpu()->context.physical_device, &properties);
    return host.minImportedHostPointerAlignment;
}

static uint8_t *granules(size_t size)
{
    size_t granule = import_alignment();
    uint8_t *memory = pages(size + granule);
    return memory + (granule - (uintptr_t)memory % granule) % granule;
}

TEST_ONCE_ON("vulkan", an_import_is_rounded_out_and_the_bytes_around_it_survive)
{
    enum {
        SIZE = 131072,
        WHOLE = 3 * 65536
    };
    static uint8_t before[WHOLE];
    const size_t offsets[] = {2048, 2051};
    for (size_t i = 0; i < COUNT(offsets); i++) {
        size_t at = offsets[i];
        note("offset %zu", at);
        uint8_t *memory = granules(WHOLE);
        memcpy(before, memory, WHOLE);
        zcb_buffer *buffer = WRAP(memory + at, .size = SIZE, .method = HOST_POINTER,
                                  .flags = at % 2 ? ZCB_ACCEPT_OFFSET : 0);
        assert_int_equal(info_of(buffer).handle_offset, at % rig.info.alignment);
        ON_GPU(buffer, ZCB_WRITE);
        release_into(buffer, memory + at);
        CHECK(memcmp(memory, before, at) == 0);
        CHECK(memcmp(memory + at + SIZE, before + at + SIZE, WHOLE - at - SIZE) == 0);
    }
}

TEST_ONCE_ON("vulkan", an_import_is_never_rounded_into_a_page_that_is_not_there)
{
    size_t granule = import_alignment();
    if (granule <= page_size())
        skip_because("the driver imports single pages");
    const size_t holes[] = {0, granule - page_size()};
    for (size_t i = 0; i < COUNT(holes); i++) {
        uint8_t *memory = granules(granule);
        CHECK(mprotect(memory + holes[i], page_size(), PROT_NONE) == 0);
        memory += page_size();
        zcb_buffer *buffer = NULL;
        REFUSED(ZCB_ERR_NO_METHOD, "import alignment",
                zcb_wrap(rig.device, memory, ZCB_DESC(.size = SMALL, .policy = ZCB_MUST_SHARE),
                         &buffer));
        buffer = WRAP(memory, .size = SMALL);
        ON_GPU(buffer, ZCB_WRITE);
        release_into(buffer, memory);
    }
}

TEST_ONCE_ON("vulkan", a_neighbour_whose_granule_is_taken_is_mirrored)
{
    if (!runtime_is("standin-vulkan-snooping"))
        skip_because("the driver is not known to refuse a second import of a page");
    uint8_t *first = granules(import_alignment());
    uint8_t *second = first + SMALL;
    zcb_buffer *imported = WRAP(first, .size = SMALL, .policy = ZCB_MUST_SHARE);
    zcb_buffer *neighbour = WRAP(second, .size = SMALL);
    zcb_buffer_info info = info_of(neighbour);
    CHECK(is_mirror(info.method) && mentions(info.reason, "VK_ERROR_INVALID_EXTERNAL_HANDLE"));
    ON_GPU(imported, ZCB_WRITE);
    ON_GPU(neighbour, ZCB_WRITE);
    release_into(neighbour, second);
    release_into(imported, first);
}

TEST_EACH_ON("vulkan", small_neighbours_never_share_an_atom)
{
    zcb_device *device = another_device(NULL);
    zcb_buffer *pair[2];
    for (size_t i = 0; i < 2; i++)
        pair[i] = filled(alloc_on(device, ZCB_DESC(.size = 100)));
    for (size_t turn = 0; turn < 4; turn++) {
        zcb_use on_cpu = ZCB_USE(pair[turn % 2], ZCB_WRITE);
        zcb_buffer *on_gpu = pair[1 - turn % 2];
        OK(zcb_cpu_begin(&on_cpu));
        ON_GPU(on_gpu, ZCB_WRITE);
        rig.native->finish(rig.queue);
        cpu_work(&on_cpu);
        if (turn / 2)
            ON_CPU(on_gpu, ZCB_READ);
        OK(zcb_cpu_end(&on_cpu));
        ON_GPU(on_cpu.buffer, ZCB_READ);
        ON_CPU(on_gpu, ZCB_READ);
    }
}

/* Gives how many were made before the first failure, and releases them. */
static size_t allocate_many(zcb_device *device, size_t size, size_t count, zcb_status *status)
{
    static zcb_buffer *buffers[1000];
    size_t made = 0;
    CHECK(count <= COUNT(buffers));
    zcb_desc *desc = ZCB_DESC(.size = size, .flow = ZCB_GPU_ONLY);
    while (made < count && (*status = zcb_alloc(device, desc, &buffers[made])) == ZCB_OK)
        made++;
    CHECK(*status == ZCB_OK || mentions(zcb_error(), "maxMemoryAllocationCount"));
    for (size_t i = 0; i < made; i++)
        OK(zcb_release(buffers[i]));
    OK(zcb_trim(device, 0));
    return made;
}

TEST_ONCE_ON("vulkan", small_buffers_share_allocations_and_the_limit_is_kept)
{
    zcb_vulkan_context context = spied_context();
    spy.allocation_limit = 20;
    zcb_device *device = adopted(&context);
    zcb_status status = ZCB_OK;
    assert_int_equal(allocate_many(device, 100, 1000, &status), 1000);
    for (int round = 0; round < 2; round++) {
        assert_int_equal(allocate_many(device, MIB / 2, 30, &status), spy.allocation_limit);
        CHECK(status == ZCB_ERR_NO_MEMORY);
    }
}

TEST_ONCE_ON("vulkan", a_driver_with_no_limit_is_asked_for_no_buffer_beyond_its_heaps)
{
    const size_t size = (size_t)1 << 44;
    zcb_vulkan_context context = spied_context();
    spy.sizes_are_unlimited = true;
    zcb_buffer *buffer = NULL;
    REFUSED(ZCB_ERR_NO_MEMORY, "gives a buffer",
            zcb_alloc(adopted(&context), ZCB_DESC(.size = size, .flow = ZCB_GPU_ONLY), &buffer));
    CHECK(spy.largest_buffer < size);
}

TEST_ONCE_ON("vulkan", an_import_that_finds_no_device_memory_is_refused_and_not_tried_again)
{
    require_sharing_by(HOST_POINTER);
    zcb_device *device = spied_device();
    zcb_desc *desc = ZCB_DESC(.size = page_size(), .policy = ZCB_MUST_SHARE);
    uint8_t *memory = granules(import_alignment());
    spy.allocate_result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (int round = 0; round < 2; round++) {
        zcb_buffer *buffer = NULL;
        REFUSED(ZCB_ERR_NO_METHOD, "VK_ERROR_OUT_OF_DEVICE_MEMORY",
                zcb_wrap(device, memory, desc, &buffer));
        assert_int_equal(spy.seen.allocations, 1);
    }
}

TEST_ONCE_ON("vulkan", more_kinds_of_copy_than_are_kept_recorded_stay_right)
{
    zcb_buffer *buffer = FILLED(.size = SMALL, .policy = ZCB_MUST_COPY);
    for (size_t i = 0; i < 300; i++) {
        ON_CPU(buffer, ZCB_WRITE, .offset = i % 150, .size = 8);
        ON_GPU(buffer, ZCB_READ, .size = 160);
    }
}

TEST_ONCE_ON("vulkan", a_dma_buf_is_acquired_and_released_and_a_refused_one_is_closed)
{
    producer camera = new_dma_buf(SMALL);
    require_sharing_by("vulkan.dma_buf");
    zcb_device *device = spied_device();
    zcb_desc *desc = ZCB_DESC(.size = SMALL, .method = "vulkan.dma_buf");
    OK(zcb_prove(device, desc->method, &(zcb_method_info)ZCB_INIT(zcb_method_info)));
    size_t descriptors = open_descriptors();
    const VkResult results[] = {VK_SUCCESS, VK_ERROR_INVALID_EXTERNAL_HANDLE, VK_SUCCESS,
                                VK_ERROR_OUT_OF_DEVICE_MEMORY};
    for (size_t round = 0; round < 20; round++) {
        zcb_buffer *buffer = NULL;
        spy.seen = (spy_counts){0};
        spy.allocate_result = results[round % COUNT(results)];
        if (spy.allocate_result) {
            REFUSED(ZCB_ERR_NO_METHOD, "vkAllocateMemory failed with VK_ERROR_",
                    zcb_wrap_fd(device, ZCB_FD(camera.fd), desc, &buffer));
        } else {
            buffer = wrap_fd_on(device, camera, 0, desc);
            ON_GPU(buffer, ZCB_WRITE);
            release_into(buffer, camera.view);
            CHECK(spy.seen.acquires > 0 && spy.seen.releases > 0);
        }
        OK(zcb_trim(device, 0));
        assert_int_equal(open_descriptors(), descriptors);
    }
}
