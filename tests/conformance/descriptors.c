/* Buffers made of memfds and dma-bufs: the machine's own if it has any, else the stand-in's. */
#include "tests/common/descriptors.h"
#include "suite.h"

#include <fcntl.h>

typedef producer producer_maker(size_t size);

enum {
    CAMERA_BUFFERS = 4
};

static producer sealed_memfd(size_t size)
{
    return new_memfd(size, F_SEAL_SHRINK);
}

/* The methods that import dma-bufs are no configurations, since they can do nothing else. */
static void by_each_route(void (*body)(producer_maker *))
{
    size_t routes = 0;
    const char *method = NULL;
    for (size_t i = 0; (method = zcb_method_name(rig.device, i)); i++) {
        if (!proof_of(method).dma_buf_only || proof_of(method).verdict != ZCB_SHARED)
            continue;
        note("%s", method);
        configured = (configuration){method, ZCB_MUST_SHARE, method};
        body(new_dma_buf);
        rig_tidy();
        routes++;
    }
    if (!routes)
        skip_because("no method is proved to import dma-bufs");
}

#define TEST_DESCRIPTORS(name)                                                                     \
    static void name(producer_maker *make);                                                        \
    TEST_EACH(name##_memfd)                                                                        \
    {                                                                                              \
        name(sealed_memfd);                                                                        \
    }                                                                                              \
    TEST_EACH(name##_dma_buf)                                                                      \
    {                                                                                              \
        name(new_dma_buf);                                                                         \
    }                                                                                              \
    TEST_ONCE(name##_imported_dma_buf)                                                             \
    {                                                                                              \
        by_each_route(name);                                                                       \
    }                                                                                              \
    static void name(producer_maker *make)

TEST_DESCRIPTORS(all_three_parties_see_each_others_writes)
{
    producer camera = make(SMALL);
    zcb_buffer *buffer = WRAP_FD(camera, 0, .size = camera.size);
    ON_CPU(buffer, ZCB_READ);
    for (int frame = 0; frame < FRAMES; frame++) {
        produce(camera, buffer);
        ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
        ON_CPU(buffer, ZCB_WRITE, .offset = 64, .size = 100);
        ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
        zcb_use encoder = ZCB_USE(buffer, ZCB_READ);
        OK(zcb_outside_begin(&encoder, ZCB_FOREVER));
        check_bytes(camera.view, model_of(buffer), camera.size, "what an encoder reads", 0);
        OK(zcb_outside_end(&encoder, -1));
    }
    ON_GPU(buffer, ZCB_OVERWRITE, .size = SMALL);
    release_into(buffer, camera.view);
}

static void check_imports_since(uint64_t before, const zcb_buffer_info *info)
{
    uint64_t imports = counters_of(rig.device).imports - before;
    CHECK(info->verdict == ZCB_SHARED ? imports == CAMERA_BUFFERS : imports <= CAMERA_BUFFERS);
}

TEST_DESCRIPTORS(frames_wrapped_afresh_are_new_and_imported_once)
{
    producer cameras[CAMERA_BUFFERS];
    for (size_t i = 0; i < CAMERA_BUFFERS; i++)
        cameras[i] = make(SMALL);
    uint64_t before = counters_of(rig.device).imports;
    zcb_buffer_info info;
    for (size_t frame = 0; frame < (size_t)FRAMES * CAMERA_BUFFERS; frame++) {
        producer camera = cameras[frame % CAMERA_BUFFERS];
        produce(camera, NULL);
        zcb_buffer *buffer =
            WRAP_FD(camera, 0, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE, .flags = ZCB_READ_ONLY);
        ON_GPU(buffer, ZCB_READ, .size = SMALL);
        info = info_of(buffer);
        release(buffer);
    }
    /* A driver's shadow cannot be kept. */
    if (info.verdict == ZCB_SHARED || is_mirror(info.method))
        check_imports_since(before, &info);
}

TEST_DESCRIPTORS(a_reused_number_shows_its_new_memory)
{
    producer first = make(SMALL);
    producer second = make(SMALL);
    zcb_buffer *buffer = WRAP_FD(first, 0, .gpu_use = ZCB_USE_ONCE);
    ON_GPU(buffer, ZCB_READ, .size = SMALL);
    release(buffer);

    CHECK(dup3(second.fd, first.fd, O_CLOEXEC) == first.fd);
    second.fd = first.fd;
    buffer = WRAP_FD(second, 0, .gpu_use = ZCB_USE_ONCE);
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_into(buffer, second.view);
}

TEST_DESCRIPTORS(planes_at_an_offset_leave_all_other_bytes_alone)
{
    producer decoder = make(2 * page_size());
    uint8_t *wanted = pages(decoder.size);
    const size_t offsets[] = {page_size(), page_size() + 24};
    for (size_t i = 0; i < COUNT(offsets); i++) {
        zcb_buffer *buffer =
            WRAP_FD(decoder, offsets[i], .planes = {{48, 8, 64, 0}, {48, 4, 64, 640}},
                    .gpu_use = ZCB_USE_ONCE, .flags = ZCB_ACCEPT_OFFSET);
        memcpy(wanted, decoder.view, decoder.size);
        ON_GPU(buffer, ZCB_WRITE);
        ON_CPU(buffer, ZCB_READ);
        memcpy(wanted + offsets[i], model_of(buffer), zcb_buffer_size(buffer));
        release(buffer);
        check_bytes(decoder.view, wanted, decoder.size, "the descriptor's memory", 0);
    }
}

TEST_DESCRIPTORS(the_caller_keeps_its_descriptor_and_trimming_closes_ours)
{
    producer camera = make(SMALL);
    /* A driver may open descriptors of its own at first. */
    release(WRAP_FD(camera, 0, .gpu_use = ZCB_USE_ONCE));
    OK(zcb_trim(rig.device, 0));
    size_t before = open_descriptors();

    camera.fd = fcntl(camera.fd, F_DUPFD_CLOEXEC, 0);
    zcb_buffer *buffer = WRAP_FD(camera, 0, .gpu_use = ZCB_USE_ONCE);
    CHECK(close(camera.fd) == 0);
    int unrelated = open("/dev/null", O_RDONLY | O_CLOEXEC);
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_into(buffer, camera.view);
    OK(zcb_trim(rig.device, 0));
    CHECK(close(unrelated) == 0);
    CHECK(open_descriptors() <= before);
}

TEST_DESCRIPTORS(a_buffer_at_rest_is_the_cpus_between_brackets)
{
    producer camera = make(SMALL);
    if (configured.method && !proof_of(configured.method).fixed_address)
        skip_because("%s has no fixed address", configured.name);
    zcb_buffer *buffer = WRAP_FD(camera, 0, .flags = ZCB_CPU_AT_REST, .gpu_use = ZCB_USE_ONCE);
    uint8_t *data = zcb_buffer_data(buffer);
    for (int frame = 0; frame < FRAMES; frame++) {
        check_bytes(data, model_of(buffer), camera.size, "the bytes at rest", 0);
        pattern_fill(data, SMALL / 2);
        memcpy(model_of(buffer), data, SMALL / 2);
        ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
        OK(zcb_reclaim(buffer, ZCB_FOREVER));
    }
    release_into(buffer, camera.view);
}

TEST_EACH(an_offset_is_kept_from_kernels_that_do_not_accept_one)
{
    producer decoder = new_dma_buf(2 * page_size());
    zcb_buffer *buffer = WRAP_FD(decoder, page_size(), .gpu_use = ZCB_USE_ONCE);
    CHECK(zcb_buffer_size(buffer) == page_size());
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_into(buffer, decoder.view + page_size());
}

static void export_from(const zcb_heap *heap)
{
    zcb_buffer *buffer = NULL;
    zcb_status status = zcb_alloc_fd(
        rig.device, heap, CONFIGURED(.size = page_size(), .gpu_use = ZCB_USE_ONCE), &buffer);
    if (status == ZCB_ERR_NO_METHOD && !may_mirror())
        unless_refused(buffer, "the descriptor");
    OK(status);
    model_add(buffer, NULL);
    defer(release, buffer);
    int fd = -1;
    OK(zcb_export_fd(filled(buffer), &fd));
    close_later(fd);
    CHECK(fcntl(fd, F_GETFD) == FD_CLOEXEC);
    uint8_t *view = pages(page_size());
    CHECK(mmap(view, page_size(), PROT_READ, MAP_SHARED | MAP_FIXED, fd, 0) == view);
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_into(buffer, view);
}

TEST_EACH(an_exported_descriptor_has_the_buffers_pages)
{
    const char *const names[] = {"memfd", "system", "udmabuf"};
    for (size_t i = 0; i < COUNT(names); i++) {
        note("%s", names[i]);
        export_from(ZCB_HEAP(.name = names[i], .fallbacks = {"system", "udmabuf"}));
    }
}
