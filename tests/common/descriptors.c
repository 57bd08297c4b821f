#include "descriptors.h"

#include "model.h"
#include "pattern.h"
#include "rig.h"
#include "witness.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *usual_nodes; /* NULL for the real kernel's */

__attribute__((constructor)) static void stand_in_unless_real(void)
{
    usual_nodes = getenv("ZCBUF_STANDIN_HEAPS");
    if (!usual_nodes && access("/dev/dma_heap/system", R_OK) != 0 &&
        access("/dev/udmabuf", R_OK) != 0)
        usual_nodes = "system udmabuf";
    standin_kernel_offer(usual_nodes);
}

static void offer_usual_heaps(void *unused)
{
    (void)unused;
    standin_kernel_offer(usual_nodes);
}

void offer_heaps(const char *nodes)
{
    standin_kernel_offer(nodes);
    defer(offer_usual_heaps, &usual_nodes);
}

static void close_now(void *fd)
{
    CHECK(close((int)(intptr_t)fd) == 0);
}

void close_later(int fd)
{
    CHECK(fd >= 0);
    defer(close_now, (void *)(intptr_t)fd);
}

static size_t whole_pages(size_t size)
{
    return (size + page_size() - 1) / page_size() * page_size();
}

/* Over memory from pages(), which is unmapped after the test. */
static producer with_view(int fd, size_t size, void *view)
{
    close_later(fd);
    CHECK(view != MAP_FAILED);
    producer made = {fd, size, pages(size)};
    CHECK(mremap(view, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, made.view) == made.view);
    pattern_fill(made.view, size);
    return made;
}

static producer mapped(int fd, size_t size)
{
    return with_view(fd, size, mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
}

producer new_memfd(size_t size, int seals)
{
    int fd = memfd_create("frame", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    CHECK(fd >= 0 && ftruncate(fd, (off_t)whole_pages(size)) == 0);
    producer made = mapped(fd, whole_pages(size));
    CHECK(fcntl(fd, F_ADD_SEALS, seals) == 0);
    return made;
}

producer quirky_dma_buf(size_t size, unsigned quirks)
{
    int fd = standin_dma_buf(whole_pages(size), quirks);
    return with_view(fd, whole_pages(size), standin_device_view(fd));
}

/* A driver that imports a dma-buf by mapping it through libc would meet the CPU's stale caches. */
static bool may_map_dma_bufs(void)
{
    if (mentions(rig.info.api, "opencl|cuda"))
        return false;
    return configured.method ? proof_of(configured.method).dma_buf_only
                             : configured.policy != ZCB_MUST_COPY;
}

producer new_dma_buf(size_t size)
{
    if (usual_nodes)
        return quirky_dma_buf(size, may_map_dma_bufs() ? 0 : STANDIN_STALE_CACHES);
    zcb_buffer *buffer = NULL;
    int fd = -1;
    OK(zcb_alloc_fd(rig.device, ZCB_HEAP(.fallbacks = {"udmabuf"}),
                    ZCB_DESC(.size = size, .policy = ZCB_MUST_COPY), &buffer));
    OK(zcb_export_fd(buffer, &fd));
    OK(zcb_release(buffer));
    return mapped(fd, whole_pages(size));
}

zcb_buffer *wrap_fd_on(zcb_device *device, producer from, size_t offset, zcb_desc *desc)
{
    zcb_buffer *buffer = NULL;
    zcb_status status =
        zcb_wrap_fd(device, ZCB_FD(from.fd, .offset = offset), configure(desc), &buffer);
    bool is_a_route = desc->method && proof_of(desc->method).dma_buf_only;
    if (status == ZCB_ERR_NO_METHOD && !may_mirror() && !is_a_route)
        unless_refused(buffer, "the descriptor");
    OK(status);
    model_add(buffer, from.view + offset);
    defer(release, buffer);
    zcb_buffer_info info = info_of(buffer);
    CHECK(!desc->method || strcmp(info.method, desc->method) == 0);
    CHECK(desc->policy != ZCB_MUST_SHARE || info.verdict == ZCB_SHARED);
    CHECK((desc->flags & ZCB_ACCEPT_OFFSET) || info.handle_offset == 0);
    return buffer;
}

void produce(producer from, zcb_buffer *buffer)
{
    zcb_use loan = ZCB_USE(buffer, ZCB_OVERWRITE);
    if (buffer)
        OK(zcb_outside_begin(&loan, ZCB_FOREVER));
    pattern_fill(from.view, from.size);
    if (buffer) {
        memcpy(model_of(buffer), from.view, zcb_buffer_size(buffer));
        OK(zcb_outside_end(&loan, -1));
    }
}

void check_on_gpu(zcb_buffer *buffer)
{
    gpu_bracket(rig.queue, ZCB_USE(buffer, ZCB_READ));
    witness_check();
}

/* A limit of zero would do, but then a driver's thread fails in poll, and loses the device. */
enum {
    LOW_LIMIT = 256
};

static struct rlimit usual_limit;
static int hoard[LOW_LIMIT];
static size_t hoarded;

void use_up_descriptors(void)
{
    CHECK(getrlimit(RLIMIT_NOFILE, &usual_limit) == 0);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){LOW_LIMIT, usual_limit.rlim_max}) == 0);
    for (int fd; (fd = dup(STDERR_FILENO)) >= 0;)
        hoard[hoarded++] = fd;
}

void give_descriptors_back(void)
{
    while (hoarded)
        close(hoard[--hoarded]);
    CHECK(setrlimit(RLIMIT_NOFILE, &usual_limit) == 0);
}
