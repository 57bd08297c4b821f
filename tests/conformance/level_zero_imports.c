/* Level Zero imports memory by the page, and its drivers differ on who closes a dma-buf. */
#include "suite.h"

#include "tests/common/descriptors.h"
#include "tests/common/native_level_zero.h"

#include <fcntl.h>

#define IMPORTED "level_zero.imported"
#define DMA_BUF "level_zero.dma_buf"

static void require_system_import(void)
{
    if (proof_of(IMPORTED).verdict != ZCB_SHARED)
        skip_because("the driver cannot import system memory");
}

TEST_ONCE_ON("level_zero", buffers_on_the_same_pages_share_an_import_that_outlasts_the_first)
{
    require_system_import();
    uint8_t *memory = pages(page_size());
    zcb_buffer *first = WRAP(memory, .size = SMALL, .method = IMPORTED);
    zcb_buffer *second = WRAP(memory + SMALL, .size = SMALL, .method = IMPORTED);
    ON_GPU(first, ZCB_WRITE);
    release_into(first, memory);
    ON_GPU(second, ZCB_WRITE);
    release_into(second, memory + SMALL);
}

TEST_ONCE_ON("level_zero", a_neighbour_that_has_one_page_in_common_is_mirrored_and_says_why)
{
    require_system_import();
    uint8_t *memory = pages(2 * page_size());
    uint8_t *beside = memory + page_size() + SMALL;
    zcb_buffer *imported = WRAP(memory, .size = page_size() + SMALL, .method = IMPORTED);
    zcb_buffer *neighbour = WRAP(beside, .size = SMALL, .gpu_use = ZCB_USE_SPARSE);
    zcb_buffer_info info = info_of(neighbour);
    CHECK(is_mirror(info.method) && mentions(info.reason, "page in common"));

    /* The driver makes this upload through the import that is then freed. */
    ON_GPU(neighbour, ZCB_WRITE);
    release_into(imported, memory);
    release_into(neighbour, beside);
}

TEST_ONCE_ON("level_zero", read_only_pages_are_imported_as_such)
{
    require_system_import();
    uint8_t *memory = pages(page_size());
    CHECK(mprotect(memory, page_size(), PROT_READ) == 0);
    ON_GPU(WRAP(memory, .size = SMALL, .flags = ZCB_READ_ONLY, .method = IMPORTED), ZCB_READ);
}

TEST_EACH_ON("level_zero", the_callers_host_usm_is_wrapped_and_stays_the_callers)
{
    require_support(0, true);
    ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    uint8_t *memory = NULL;
    DRIVER_OK(zeMemAllocHost, rig.context, &desc, 2 * page_size(), 0, (void **)&memory);
    pattern_fill(memory, 2 * page_size());
    zcb_buffer *buffer = WRAP(memory + page_size(), .size = page_size());
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_into(buffer, memory + page_size());
    OK(zcb_trim(rig.device, 0));
    DRIVER_OK(zeMemFree, rig.context, memory);
}

static void require_dma_buf_import(void)
{
    if (proof_of(DMA_BUF).verdict != ZCB_SHARED)
        skip_because("%s", proof_of(DMA_BUF).reason);
}

TEST_ONCE_ON("level_zero", a_refused_dma_buf_leaves_no_descriptor_behind)
{
    require_dma_buf_import();
    producer camera = new_dma_buf(SMALL);
    size_t before = open_descriptors();
    zcb_buffer *buffer = NULL;
    rig.native->fail_next("zeMemAllocDevice", ZE_RESULT_ERROR_INVALID_ARGUMENT);
    REFUSED(ZCB_ERR_NO_METHOD, "ZE_RESULT_ERROR_INVALID_ARGUMENT",
            zcb_wrap_fd(rig.device, ZCB_FD(camera.fd), ZCB_DESC(.method = DMA_BUF), &buffer));
    OK(zcb_trim(rig.device, 0));
    assert_int_equal(open_descriptors(), before);
}

TEST_ONCE_ON("level_zero", a_number_that_the_driver_closed_is_not_closed_again)
{
    enum {
        HIGH = 768 /* where zcbuf's duplicates start */
    };
    require_dma_buf_import();
    producer camera = new_dma_buf(SMALL);
    size_t before = open_descriptors();
    zcb_buffer *buffer = WRAP_FD(camera, 0, .method = DMA_BUF);
    int same_file = fcntl(camera.fd, F_DUPFD_CLOEXEC, HIGH);
    if (same_file < 0)
        skip_because("this process may not have so many descriptors");
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_into(buffer, camera.view);
    OK(zcb_trim(rig.device, 0));
    CHECK(close(same_file) == 0);
    assert_int_equal(open_descriptors(), before);
}
