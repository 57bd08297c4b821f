/* Allocating from heaps, and what is said when that fails. */
#include "suite.h"

#include <sys/stat.h>

/* The reason, or the error. */
static char said[1024];

static zcb_status allocate(const zcb_heap *heap, size_t size)
{
    zcb_buffer *buffer = NULL;
    size_t before = open_descriptors();
    zcb_status status =
        zcb_alloc_fd(rig.device, heap, ZCB_DESC(.size = size, .policy = ZCB_MUST_COPY), &buffer);
    snprintf(said, sizeof said, "%s", buffer ? info_of(buffer).reason : zcb_error());
    OK(zcb_release(buffer));
    assert_int_equal(open_descriptors(), before);
    return status;
}

TEST_ONCE(each_trouble_has_its_path_errno_and_remedy)
{
    const struct {
        const char *nodes;
        zcb_status status;
        int error;
        const char *remedy;
    } cases[] = {
        {"udmabuf", ZCB_ERR_NO_DEVICE, ENOENT, "CONFIG_DMABUF_HEAPS_SYSTEM"},
        {"system:denied udmabuf", ZCB_ERR_NO_DEVICE, EACCES, "udev rule"},
        {"linux,cma system-dma32", ZCB_ERR_NO_DEVICE, ENOENT, "\"linux,cma\", \"system-dma32\""},
        {"system:full udmabuf", ZCB_ERR_NO_MEMORY, ENOMEM, "out of memory: free buffers"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        note("%s", cases[i].nodes);
        offer_heaps(cases[i].nodes);
        EXPECT(cases[i].status, allocate(NULL, SMALL));
        assert_int_equal(zcb_driver_error(), cases[i].error);
        CHECK(strstr(said, "/dev/dma_heap/system") && strstr(said, strerror(cases[i].error)));
        for (size_t other = 0; other < COUNT(cases); other++)
            CHECK(!strstr(said, cases[other].remedy) == (other != i));
    }
}

TEST_ONCE(a_fallback_is_taken_only_if_named_and_is_reported)
{
    offer_heaps("system system-dma32:full");
    EXPECT(ZCB_ERR_NO_MEMORY, allocate(ZCB_HEAP(.name = "system-dma32"), SMALL));
    OK(allocate(ZCB_HEAP(.name = "system-dma32", .fallbacks = {"udmabuf", "system", "memfd"}),
                SMALL));
    CHECK(strstr(said, "the dma-buf from the heap \"system\" as a fallback") &&
          strstr(said, "system-dma32") && strstr(said, "...)"));
    OK(allocate(ZCB_HEAP(.name = "udmabuf", .fallbacks = {"memfd"}), SMALL));
    CHECK(strstr(said, "the memfd from the heap \"memfd\" as a fallback"));
    EXPECT(ZCB_ERR_NO_MEMORY,
           allocate(ZCB_HEAP(.name = "system-dma32", .fallbacks = {"udmabuf"}), SMALL));
    CHECK(strstr(said, "system-dma32") && strstr(said, "CONFIG_UDMABUF"));
}

TEST_ONCE(a_heap_is_found_by_name_or_by_path)
{
    offer_heaps("system system-uncached udmabuf");
    OK(allocate(NULL, SMALL));
    CHECK(strstr(said, "the heap \"system\" is mapped"));
    OK(allocate(ZCB_HEAP(.name = "system-uncached"), SMALL));
    OK(allocate(ZCB_HEAP(.name = "/dev/dma_heap/system-uncached"), SMALL));
    REFUSED(ZCB_ERR_NO_DEVICE, "no dma-heap", allocate(ZCB_HEAP(.name = "/dev/null"), SMALL));
    REFUSED(ZCB_ERR_NO_DEVICE, "%s%n", allocate(ZCB_HEAP(.name = "%s%n"), SMALL));
    REFUSED(ZCB_ERR_INVALID, "empty", allocate(ZCB_HEAP(.name = ""), SMALL));
    REFUSED(ZCB_ERR_INVALID, "zero", allocate(NULL, 0));
    REFUSED(ZCB_ERR_NO_DEVICE, "size_limit_mb", allocate(ZCB_HEAP(.name = "udmabuf"), 65 * MIB));
    EXPECT(ZCB_ERR_NO_MEMORY, allocate(ZCB_HEAP(.fallbacks = {"memfd"}), SIZE_MAX / 8));
}

TEST_ONCE(an_exported_memfd_has_padded_rows_and_cannot_shrink)
{
    zcb_buffer *buffer = NULL;
    int fd = 0;
    struct stat facts;
    OK(zcb_alloc_fd(rig.device, ZCB_HEAP(.name = "memfd"),
                    ZCB_DESC(.planes = {{100, 50, 0, 0}}, .pitch_alignment = 64), &buffer));
    CHECK(zcb_buffer_plane(buffer, 0)->pitch == 128);
    OK(zcb_export_fd(buffer, &fd));
    OK(zcb_release(buffer));
    close_later(fd);
    CHECK(fstat(fd, &facts) == 0 && facts.st_size >= 6400 && ftruncate(fd, 0) != 0);

    REFUSED(ZCB_ERR_INVALID, "zcb_alloc_fd", zcb_export_fd(ALLOC(.size = SMALL), &fd));
    CHECK(fd == -1);
}

TEST_ONCE(the_list_has_every_heap_and_each_usable_one_a_speed)
{
    offer_heaps("reserved:denied system system-uncached");
    const char *const names[] = {"system", "reserved", "system-uncached", "udmabuf", "memfd"};
    zcb_heap_info info = ZCB_INIT(zcb_heap_info);
    size_t before = open_descriptors();
    double speed = 0;
    for (size_t i = 0; i < COUNT(names); i++) {
        OK(zcb_list_heaps(i, &info));
        assert_string_equal(info.name, names[i]);
        CHECK(info.usable == (i % 2 == 0) && info.usable == !info.reason[0]);
        CHECK(info.gives_dma_bufs == (i < 4));
        EXPECT(info.usable ? ZCB_OK : ZCB_ERR_NO_DEVICE, zcb_measure_heap(info.name, &speed));
        CHECK((speed > 0) == info.usable);
    }
    EXPECT(ZCB_END, zcb_list_heaps(COUNT(names), &info));
    EXPECT(ZCB_END, zcb_list_heaps(SIZE_MAX, &info));
    OK(zcb_measure_heap(NULL, &speed));
    CHECK(speed > 0);
    assert_int_equal(open_descriptors(), before);
}
