#include "rig.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../kernel/standin_kernel.h"

#define HOST_POINTER VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT
#define DMA_BUF VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT
#define REFUSED VK_ERROR_INVALID_EXTERNAL_HANDLE
#define SIZE ((size_t)65536)

/* At a multiple of SIZE. */
static unsigned char *new_pages(void)
{
    unsigned char *pages =
        mmap(NULL, 2 * SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(pages, MAP_FAILED);
    return pages + -(uintptr_t)pages % SIZE;
}

static uint32_t import_type(void)
{
    return memory_type(is_model("noncoherent") ? VISIBLE : VISIBLE | COHERENT);
}

static VkResult import(void *pointer, size_t size, uint32_t type, VkDeviceMemory *memory)
{
    VkImportMemoryHostPointerInfoEXT info = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
                                             NULL, HOST_POINTER, pointer};
    return allocate(type, size, &info, memory);
}

static struct block imported_block(void *pointer, uint32_t type)
{
    VkDeviceMemory memory = VK_NULL_HANDLE;
    assert_int_equal(import(pointer, SIZE, type, &memory), VK_SUCCESS);
    return block_over(memory, type, SIZE, HOST_POINTER);
}

static void an_import_is_as_coherent_as_its_type(void **state)
{
    (void)state;
    unsigned char *pages = new_pages();
    struct block block = imported_block(pages, import_type());
    pages[0] = 1;
    assert_int_equal(device_reads(block) == 1, !is_model("noncoherent"));
    VkMappedMemoryRange all = {.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
                               .memory = block.memory,
                               .size = VK_WHOLE_SIZE};
    VK_OK(FlushMappedMemoryRanges, rig.device, 1, &all);
    assert_int_equal(device_reads(block), 1);
    block_destroy(block);
}

static void an_import_keeps_to_the_rules(void **state)
{
    (void)state;
    unsigned char *pages = new_pages();
    size_t too_little = is_model("noncoherent") ? SIZE / 2 : 2048;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    assert_int_equal(import(pages + too_little, SIZE, import_type(), &memory), REFUSED);
    expect_violation("address");
    assert_int_equal(import(pages, too_little, import_type(), &memory), REFUSED);
    expect_violation("size");
    assert_int_equal(import(pages, SIZE, is_model("discrete") ? 1 : 0, &memory), REFUSED);
    expect_violation("not offered");

    assert_int_equal(import(pages, SIZE, import_type(), &memory), VK_SUCCESS);
    struct block block = block_over(memory, import_type(), SIZE, 0);
    expect_violation("handle type");
    munmap(pages, SIZE);
    block_destroy(block);
    expect_violation("unmapped before");
    assert_int_equal(import(pages, SIZE, import_type(), &memory), REFUSED);
    if (is_model("discrete"))
        expect_violation("cannot be pinned");
}

static void the_import_call_is_missing_unless_enabled(void **state)
{
    (void)state;
    const char *name = "vkGetMemoryHostPointerPropertiesEXT";
    VkDevice bare = create_device(false);
    assert_null(VK(GetDeviceProcAddr)(bare, name));
    assert_non_null(VK(GetDeviceProcAddr)(rig.device, name));
    VK(DestroyDevice)(bare, NULL);
}

static void a_descriptor_is_taken_on_success_only(void **state)
{
    (void)state;
    standin_kernel_offer("system");
    int fd = standin_dma_buf(SIZE, STANDIN_STALE_CACHES);
    unsigned char *camera = standin_device_view(fd);
    camera[0] = 7;
    VkImportMemoryFdInfoKHR info = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, NULL, DMA_BUF, fd};
    uint32_t type = memory_type(VISIBLE | COHERENT);
    VkDeviceMemory memory = VK_NULL_HANDLE;
    assert_int_equal(allocate(type, SIZE + 1, &info, &memory), REFUSED);
    assert_int_not_equal(fcntl(fd, F_GETFD), -1);
    assert_int_equal(allocate(type, SIZE, &info, &memory), VK_SUCCESS);
    assert_int_equal(fcntl(fd, F_GETFD), -1);
    struct block block = block_over(memory, type, SIZE, DMA_BUF);
    assert_int_equal(device_reads(block), 7);
    block_destroy(block);

    info.fd = memfd_create("no dma-buf", MFD_CLOEXEC);
    assert_int_equal(ftruncate(info.fd, SIZE), 0);
    assert_int_equal(allocate(type, SIZE, &info, &memory), REFUSED);
    assert_int_equal(close(info.fd), 0);
}

static void pages_are_imported_once(void **state)
{
    (void)state;
    unsigned char *pages = new_pages();
    struct block block = imported_block(pages, import_type());
    assert_int_equal(import(pages, SIZE, import_type(), &(VkDeviceMemory){0}), REFUSED);
    block_destroy(block);
    block_destroy(imported_block(pages, import_type()));
}

static void an_import_of_a_hidden_type_has_other_bytes(void **state)
{
    (void)state;
    unsigned char *pages = new_pages();
    pages[0] = 1;
    struct block block = imported_block(pages, memory_type(0));
    assert_int_not_equal(device_reads(block), 1);
    block_destroy(block);
}

static void nothing_can_be_imported(void **state)
{
    (void)state;
    assert_null(create_device(true));
    assert_int_equal(import(new_pages(), SIZE, 0, &(VkDeviceMemory){0}), REFUSED);
    expect_violation("not enabled");
}

int run_import_tests(void)
{
    const struct CMUnitTest plain[] = {RULE(nothing_can_be_imported)};
    if (is_model("plain"))
        return cmocka_run_group_tests(plain, NULL, NULL);
    const struct CMUnitTest noncoherent = RULE(pages_are_imported_once);
    const struct CMUnitTest discrete = RULE(an_import_of_a_hidden_type_has_other_bytes);
    const struct CMUnitTest tests[] = {
        RULE(an_import_is_as_coherent_as_its_type),
        RULE(an_import_keeps_to_the_rules),
        RULE(the_import_call_is_missing_unless_enabled),
        RULE(a_descriptor_is_taken_on_success_only),
        is_model("discrete") ? discrete : noncoherent,
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
