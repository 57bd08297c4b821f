/* What zcb_wrap_fd takes, and what it refuses. */
#include "suite.h"

#include <sys/eventfd.h>
#include <sys/socket.h>

static zcb_status wrap_and_release(const zcb_fd *source, const zcb_desc *desc)
{
    zcb_buffer *buffer = NULL;
    zcb_status status = zcb_wrap_fd(rig.device, source, desc, &buffer);
    CHECK((status == ZCB_OK) == (buffer != NULL));
    return status == ZCB_OK ? zcb_release(buffer) : status;
}

#define INVALID(cause, ...) REFUSED(ZCB_ERR_INVALID, cause, wrap_and_release(__VA_ARGS__))

TEST_ONCE(padded_nv12_keeps_its_planes_and_must_fit)
{
    offer_heaps("system");
    producer decoder = quirky_dma_buf(3732480, 0);
    zcb_desc *frame = ZCB_DESC(.planes = {{1920, 1080, 2304, 0}, {1920, 540, 2304, 2488320}},
                               .policy = ZCB_MUST_COPY);
    zcb_buffer *buffer = wrap_fd_on(rig.device, decoder, 0, frame);
    const zcb_plane *chroma = zcb_buffer_plane(buffer, 1);
    CHECK(chroma->offset == 2488320 && chroma->pitch == 2304);
    ON_GPU(buffer, ZCB_READ, .offset = chroma->offset, .size = 16, .rows = 8);
    ON_GPU(buffer, ZCB_WRITE);
    COPIED(buffer, (size_t)1920 * 1620, 0);
    release_into(buffer, decoder.view);

    INVALID("end past the dma-buf", ZCB_FD(decoder.fd, .offset = 65536), frame);
    frame->planes[1].rows = 600;
    INVALID("end past the dma-buf", ZCB_FD(decoder.fd), frame);
    frame->planes[1].rows = 540;
    frame->pitch_alignment = 1024;
    INVALID("pitch of 2304", ZCB_FD(decoder.fd), frame);
}

TEST_ONCE(sizes_and_offsets_are_checked_against_the_descriptor)
{
    producer memory = new_memfd(page_size(), 0);
    OK(wrap_and_release(ZCB_FD(memory.fd), NULL));
    OK(wrap_and_release(ZCB_FD(memory.fd, .offset = memory.size - 1), ZCB_DESC(.size = 1)));
    INVALID("end past", ZCB_FD(memory.fd, .offset = memory.size - 1), ZCB_DESC(.size = 2));
    INVALID("offset", ZCB_FD(memory.fd, .offset = memory.size), NULL);
    INVALID("offset", ZCB_FD(memory.fd, .offset = UINT64_MAX), ZCB_DESC(.size = 2));
    INVALID("overflows", ZCB_FD(memory.fd, .offset = 2), ZCB_DESC(.size = SIZE_MAX));
    INVALID("reserved", ZCB_FD(memory.fd, .reserved = 1), NULL);
    INVALID("struct_size", &(zcb_fd){.fd = memory.fd}, NULL);
    INVALID("source", NULL, NULL);
    CHECK(ftruncate(memory.fd, 0) == 0);
    INVALID("0 bytes", ZCB_FD(memory.fd), NULL);
}

TEST_ONCE(only_the_linear_modifier_is_taken)
{
    producer camera = camera_with(0);
    OK(wrap_and_release(ZCB_FD(camera.fd, .modifier = 0), NULL));
    INVALID("AFBC", ZCB_FD(camera.fd, .modifier = 0x0800000000000051), NULL);
    INVALID("AFRC", ZCB_FD(camera.fd, .modifier = 0x0820000000000001), NULL);
    INVALID("Intel's Y tiling", ZCB_FD(camera.fd, .modifier = 0x0100000000000002), NULL);
    INVALID("DRM_FORMAT_MOD_INVALID", ZCB_FD(camera.fd, .modifier = 0x00ffffffffffffff), NULL);
    INVALID("0x7f00000000000009 is unknown", ZCB_FD(camera.fd, .modifier = 0x7f00000000000009),
            NULL);
}

static int reopened(int fd, int flags)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return open(path, flags | O_CLOEXEC);
}

TEST_ONCE(descriptors_without_memory_are_refused_by_kind)
{
    int ends[4];
    int memfd = new_memfd(SMALL, 0).fd;
    CHECK(pipe2(ends, O_CLOEXEC) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends + 2) == 0);
    const struct {
        int fd;
        const char *kind;
    } cases[] = {
        {ends[0], "a pipe"},
        {ends[1], "a pipe"},
        {ends[2], "a socket"},
        {ends[3], "a socket"},
        {eventfd(0, EFD_CLOEXEC), "holds no memory"},
        {open("/dev/null", O_RDWR | O_CLOEXEC), "a device"},
        {open("/", O_RDONLY | O_CLOEXEC), "a folder"},
        {open("/proc/self/status", O_RDONLY | O_CLOEXEC), "an ordinary file"},
        {reopened(memfd, O_WRONLY), "writing only"},
        {reopened(memfd, O_PATH), "O_PATH"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        INVALID(cases[i].kind, ZCB_FD(cases[i].fd), NULL);
        CHECK(close(cases[i].fd) == 0);
        INVALID("is not open", ZCB_FD(cases[i].fd), NULL);
    }
    INVALID("is not open", ZCB_FD(-1), NULL);
}

static void check_read_only(producer from)
{
    REFUSED(ZCB_ERR_BAD_MEMORY, "read-only", wrap_and_release(ZCB_FD(from.fd), NULL));
    zcb_buffer *buffer = WRAP_FD(from, 0, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE);
    REFUSED(ZCB_ERR_BAD_MEMORY, "read-only", zcb_cpu_begin(&ZCB_USE(buffer, ZCB_WRITE)));
    for (int frame = 0; frame < FRAMES; frame++) {
        produce(from, buffer);
        check_on_gpu(buffer);
        ON_CPU(buffer, ZCB_READ);
    }
}

TEST_ONCE(read_only_descriptors_give_read_only_buffers)
{
    check_read_only(camera_with(STANDIN_READ_ONLY));
    check_read_only(new_memfd(SMALL, F_SEAL_FUTURE_WRITE));
    producer memory = new_memfd(SMALL, 0);
    close_later(memory.fd = reopened(memory.fd, O_RDONLY));
    check_read_only(memory);
}

TEST_ONCE(a_memfd_sealed_against_all_writes_can_be_read)
{
    producer frozen = {memfd_create("frozen", MFD_ALLOW_SEALING), SMALL, pages(SMALL)};
    close_later(frozen.fd);
    CHECK(write(frozen.fd, frozen.view, SMALL) == SMALL);
    CHECK(fcntl(frozen.fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK) == 0);
    check_on_gpu(WRAP_FD(frozen, 0, .flags = ZCB_READ_ONLY));
}

TEST_ONCE(a_memfd_that_shrank_is_an_error_and_no_signal)
{
    producer memory = new_memfd(2 * page_size(), 0);
    zcb_buffer *buffer = WRAP_FD(memory, 0, .policy = ZCB_MUST_COPY);
    ON_GPU(buffer, ZCB_WRITE, .offset = page_size(), .size = SMALL);
    witness_check();
    CHECK(ftruncate(memory.fd, (off_t)page_size()) == 0);
    zcb_use use = ZCB_USE(buffer, ZCB_READ);
    REFUSED(ZCB_ERR_BAD_MEMORY, "shrunk", zcb_cpu_begin(&use));
    REFUSED(ZCB_ERR_BAD_MEMORY, "F_SEAL_SHRINK", gpu_begin(rig.queue, &use, 1));
    disown(buffer);
    REFUSED(ZCB_ERR_BAD_MEMORY, "shrunk", zcb_release(buffer));
}

TEST_ONCE(buffers_of_one_descriptor_may_not_overlap)
{
    producer both = new_memfd(2 * page_size(), F_SEAL_SHRINK);
    zcb_buffer *first = WRAP_FD(both, 0, .size = page_size());
    zcb_buffer *second = WRAP_FD(both, page_size(), .size = page_size());
    int duplicate = dup(both.fd);
    close_later(duplicate);
    REFUSED(ZCB_ERR_CONFLICT, "overlaps", wrap_and_release(ZCB_FD(duplicate, .offset = 64), NULL));
    transfer(rig.queue, first, second);
    release_into(second, both.view + page_size());
}

TEST_ONCE(a_dma_buf_that_cannot_be_mapped_needs_a_route)
{
    producer camera = camera_with(STANDIN_UNMAPPABLE);
    REFUSED(ZCB_ERR_NO_METHOD, "cannot be mapped",
            wrap_and_release(ZCB_FD(camera.fd), ZCB_DESC(.policy = ZCB_MUST_COPY)));
    REFUSED(ZCB_ERR_BAD_MEMORY, "cannot be mapped",
            wrap_and_release(ZCB_FD(camera.fd), ZCB_DESC(.flags = ZCB_CPU_AT_REST)));
    if (!dma_buf_route()) {
        REFUSED(ZCB_ERR_NO_METHOD, "cannot be mapped", wrap_and_release(ZCB_FD(camera.fd), NULL));
        return;
    }
    zcb_buffer *buffer = WRAP_FD(camera, 0, .flow = ZCB_TO_GPU);
    CHECK(!zcb_buffer_data(buffer) && mentions(info_of(buffer).reason, "no CPU view"));
    REFUSED(ZCB_ERR_BAD_MEMORY, "cannot be mapped", zcb_cpu_begin(&ZCB_USE(buffer, ZCB_READ)));
    produce(camera, buffer);
    ON_GPU(buffer, ZCB_WRITE);
    release_into(buffer, camera.view);
}
