#include "plot.h"

#include "shapes.h"
#include "tests/common/model.h"
#include "tests/common/pattern.h"
#include "tests/common/rig.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zcbuf/fd.h>

/* The most that a driver rounds an import out to. Beyond that, the pages fault. */
#define GRANULE ((size_t)65536)
#define MARGIN ((size_t)128)

struct plot {
    void *reserved;
    size_t reserved_size;
    uint8_t *pages;
    size_t pages_size;
    size_t offset;
    int memfd; /* or -1 */
    bool writable;
    atomic_uint users;
    atomic_size_t *count;
    uint8_t wanted[];
};

static void back_with_anonymous_pages(plot *ground, size_t mapped_size)
{
    CHECK(mprotect(ground->pages, mapped_size, PROT_READ | PROT_WRITE) == 0);
    memcpy(ground->pages, ground->wanted, ground->pages_size);
    CHECK(ground->writable || mprotect(ground->pages, mapped_size, PROT_READ) == 0);
}

static void back_with_memfd(plot *ground, bool may_shrink)
{
    int fd = ground->memfd = memfd_create("plot", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    CHECK(fd >= 0 && write(fd, ground->wanted, ground->pages_size) == (ssize_t)ground->pages_size);
    int seals = (may_shrink ? 0 : F_SEAL_SHRINK) | (ground->writable ? 0 : F_SEAL_WRITE);
    CHECK(fcntl(fd, F_ADD_SEALS, seals) == 0);
    /* Before Linux 6.7, that seal forbids even a read-only shared mapping. */
    int sharing = ground->writable ? MAP_SHARED : MAP_PRIVATE;
    CHECK(mmap(ground->pages, ground->pages_size, PROT_READ | (ground->writable ? PROT_WRITE : 0),
               sharing | MAP_FIXED, fd, 0) == ground->pages);
}

plot *plot_create(plot_kind kind, size_t offset, size_t size, bool writable, atomic_size_t *count)
{
    size_t pages_size = round_up(offset + size, page_size());
    size_t mapped_size = round_up(pages_size, GRANULE);
    plot *ground = malloc(sizeof *ground + pages_size);
    CHECK(ground);
    ground->reserved_size = mapped_size + 2 * GRANULE;
    ground->reserved =
        mmap(NULL, ground->reserved_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(ground->reserved != MAP_FAILED);
    ground->pages = (uint8_t *)round_up((uintptr_t)ground->reserved + 1, GRANULE);
    ground->pages_size = pages_size;
    ground->offset = offset;
    ground->memfd = -1;
    ground->writable = writable;
    ground->count = count;
    atomic_init(&ground->users, 1);
    ++*count;

    pattern_fill(ground->wanted, pages_size);
    if (kind == PLOT_ANONYMOUS)
        back_with_anonymous_pages(ground, mapped_size);
    else
        back_with_memfd(ground, kind == PLOT_MEMFD_THAT_MAY_SHRINK);
    return ground;
}

bool plot_is_memfd(const plot *ground)
{
    return ground->memfd >= 0;
}

zcb_status plot_wrap(const plot *ground, zcb_device *device, const zcb_desc *desc,
                     zcb_buffer **buffer)
{
    if (plot_is_memfd(ground))
        return zcb_wrap_fd(device, ZCB_FD(ground->memfd, .offset = ground->offset), desc, buffer);
    return zcb_wrap(device, plot_data(ground), desc, buffer);
}

uint8_t *plot_data(const plot *ground)
{
    return ground->pages + ground->offset;
}

const uint8_t *plot_wanted(const plot *ground)
{
    return ground->wanted + ground->offset;
}

void plot_scribble(plot *ground, const zcb_buffer *buffer)
{
    zcb_plane parts[ZCB_MAX_PLANES];
    size_t count = own_parts(buffer, parts);
    size_t begin = ground->offset < MARGIN ? 0 : ground->offset - MARGIN;
    size_t end = ground->offset + zcb_buffer_size(buffer) + MARGIN;
    for (size_t at = begin; ground->writable && at < end && at < ground->pages_size; at++) {
        bool is_buffers = false;
        for (size_t i = 0; i < count && at >= ground->offset; i++)
            is_buffers |= holds(&parts[i], at - ground->offset);
        if (is_buffers)
            continue;
        if (ground->pages[at] != ground->wanted[at])
            FAIL("byte %zu of the pages is not the buffer's, but was changed", at);
        ground->pages[at] = ++ground->wanted[at];
    }
}

void plot_expect(plot *ground, const zcb_buffer *buffer)
{
    uint8_t *model = model_take(buffer);
    zcb_plane parts[ZCB_MAX_PLANES];
    for (size_t i = 0, count = own_parts(buffer, parts); i < count; i++) {
        for (size_t row = 0; row < parts[i].rows; row++) {
            size_t at = parts[i].offset + row * parts[i].pitch;
            memcpy(ground->wanted + ground->offset + at, model + at, parts[i].row_bytes);
        }
    }
    free(model);
}

void plot_join(plot *ground)
{
    ground->users++;
}

void plot_leave(void *ground)
{
    plot *left = ground;
    if (--left->users)
        return;
    check_bytes(left->pages, left->wanted, left->pages_size, "the pages of a released buffer", 0);
    CHECK(munmap(left->reserved, left->reserved_size) == 0);
    CHECK(!plot_is_memfd(left) || close(left->memfd) == 0);
    --*left->count;
    free(left);
}
