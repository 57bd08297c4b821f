/* Buffers that a descriptor stands for. Once it is mapped, they are much like wrapped memory. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "core/abi.h"
#include "core/addresses.h"
#include "core/bracket.h"
#include "core/error.h"
#include "core/heaps.h"
#include "core/modifiers.h"
#include "core/pending.h"
#include "core/upkeep.h"
#include "os/clock.h"

static const char *kind_of(const zcb_file *file)
{
    return file->is_dma_buf ? "dma-buf" : "memfd";
}

static zcb_status examine(int fd, zcb_file *file)
{
    int error = zcb_examine_file(fd, file);
    if (error)
        return ZCB_FAIL(error == ENOMEM ? ZCB_ERR_NO_MEMORY : ZCB_ERR_INVALID,
                        "descriptor %d %s: %s", fd,
                        error == EBADF ? "is not open" : "cannot be examined", strerror(error));
    if (file->unfit)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "descriptor %d is %s, but must be a dma-buf or a readable memfd (export "
                        "one, or map the memory and use zcb_wrap)",
                        fd, file->unfit);
    return ZCB_OK;
}

static zcb_status check_access(zcb_buffer *buffer, uint32_t asked_flags)
{
    const zcb_descriptor *descriptor = buffer->descriptor;
    zcb_need *need = &buffer->need;
    if (!descriptor->file.writable && need->flow == ZCB_TO_GPU)
        need->flags |= ZCB_READ_ONLY;
    if (!descriptor->file.writable && !(need->flags & ZCB_READ_ONLY))
        return ZCB_FAIL(ZCB_ERR_BAD_MEMORY,
                        "the %s is read-only; pass ZCB_READ_ONLY if it is only to be read, or have "
                        "it exported with O_RDWR and no seal against writing",
                        kind_of(&descriptor->file));
    if (descriptor->map_error &&
        asked_flags & (ZCB_FIXED_ADDRESS | ZCB_CONCURRENT_READS | ZCB_CPU_AT_REST))
        return ZCB_FAIL(ZCB_ERR_BAD_MEMORY,
                        "the flags ask for a CPU address, but the dma-buf cannot be mapped (%s)",
                        strerror(descriptor->map_error));
    return ZCB_OK;
}

static zcb_status fault_in(zcb_buffer *buffer)
{
    zcb_descriptor_revalidate(buffer->device, buffer->descriptor, buffer->fixed_address,
                              buffer->layout.size);
    int error = zcb_prefault(buffer->fixed_address, buffer->layout.size, false);
    if (error)
        return ZCB_FAIL(error == ENOMEM ? ZCB_ERR_NO_MEMORY : ZCB_ERR_BAD_MEMORY,
                        "cannot fault the memfd's pages in: %s", strerror(error));
    return ZCB_OK;
}

/* story is NULL unless zcbuf allocated the file. */
static zcb_status attach(zcb_buffer *buffer, const zcb_fd *source, const zcb_file *file,
                         uint32_t asked_flags, const char *story)
{
    size_t offset = (size_t)source->offset;
    size_t size = buffer->layout.size;
    if (size > file->size - offset)
        return ZCB_FAIL(ZCB_ERR_INVALID,
                        "the buffer's %zu bytes at offset %zu end past the %s's %zu bytes; check "
                        "the size, and each plane's offset, pitch and rows",
                        size, offset, kind_of(file), file->size);
    ZCB_TRY(zcb_descriptor_take(buffer->device, source->fd, file, offset + size, story,
                                &buffer->descriptor));
    ZCB_TRY(check_access(buffer, asked_flags));
    unsigned char *data = buffer->descriptor->pages.start + offset;
    buffer->need.dma_buf = file->is_dma_buf;
    buffer->need.unmappable = buffer->descriptor->map_error != 0;
    buffer->need.misaligned = (uintptr_t)data % buffer->device->info.alignment != 0;
    ZCB_TRY(zcb_address_claim(buffer, data));
    if (!file->is_dma_buf)
        ZCB_TRY(fault_in(buffer));
    zcb_mapping mapping = {.kind = file->is_dma_buf ? ZCB_MEMORY_DEVICE : ZCB_MEMORY_FILE,
                           .writable = file->writable};
    return zcb_place_patiently(buffer, &mapping);
}

static zcb_status read_source(const zcb_fd *theirs, zcb_fd *source, zcb_file *file)
{
    ZCB_TRY(zcb_read_struct(source, sizeof *source, theirs, "zcb_fd"));
    if (source->reserved)
        return ZCB_FAIL(ZCB_ERR_INVALID, "zcb_fd.reserved must be zero");
    ZCB_TRY(zcb_check_modifier(source->modifier));
    ZCB_TRY(examine(source->fd, file));
    if (source->offset >= file->size)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the offset %" PRIu64 " is past the %s's %zu bytes",
                        source->offset, kind_of(file), file->size);
    return ZCB_OK;
}

zcb_status zcb_wrap_fd(zcb_device *device, const zcb_fd *source, const zcb_desc *desc,
                       zcb_buffer **buffer)
{
    ZCB_REQUIRE(buffer);
    *buffer = NULL;
    ZCB_TRY(zcb_check_device(device));
    ZCB_REQUIRE(source);
    zcb_fd from;
    zcb_file file;
    zcb_desc asked;
    ZCB_TRY(read_source(source, &from, &file));
    ZCB_TRY(zcb_read_struct(&asked, sizeof asked, desc, "zcb_desc"));
    asked.struct_size = sizeof asked;
    if (!asked.size && !asked.planes[0].rows)
        asked.size = file.size - (size_t)from.offset;
    zcb_buffer *made;
    ZCB_TRY(zcb_buffer_start(device, &asked, true, &made));
    return zcb_buffer_publish(made, attach(made, &from, &file, asked.flags, NULL), buffer);
}

static zcb_status allocate(zcb_buffer *buffer, const zcb_heap *heap)
{
    uint32_t asked_flags = buffer->need.flags;
    buffer->need.wrapped = true;
    buffer->need.flags |= ZCB_FIXED_ADDRESS;
    char story[ZCB_MESSAGE_SIZE / 2] = "";
    zcb_fd source = {0};
    zcb_file file;
    ZCB_TRY(zcb_heap_allocate(heap, buffer->layout.size, &source.fd, story, sizeof story));
    zcb_status status = examine(source.fd, &file);
    if (status == ZCB_OK)
        status = attach(buffer, &source, &file, asked_flags, story);
    close(source.fd);
    return status;
}

zcb_status zcb_alloc_fd(zcb_device *device, const zcb_heap *heap, const zcb_desc *desc,
                        zcb_buffer **buffer)
{
    ZCB_REQUIRE(buffer);
    *buffer = NULL;
    ZCB_TRY(zcb_check_device(device));
    zcb_heap from;
    ZCB_TRY(zcb_read_struct(&from, sizeof from, heap, "zcb_heap"));
    zcb_buffer *made;
    ZCB_TRY(zcb_buffer_start(device, desc, false, &made));
    return zcb_buffer_publish(made, allocate(made, &from), buffer);
}

zcb_status zcb_export_fd(zcb_buffer *buffer, int *fd)
{
    ZCB_REQUIRE(fd);
    *fd = -1;
    ZCB_TRY(zcb_check_buffer(buffer));
    if (!buffer->descriptor)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the buffer has no descriptor; make it with zcb_alloc_fd");
    *fd = fcntl(buffer->descriptor->fd, F_DUPFD_CLOEXEC, 0);
    if (*fd < 0)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot duplicate the buffer's descriptor: %s",
                        strerror(errno));
    return ZCB_OK;
}

zcb_status zcb_wait_for_outside(zcb_buffer *buffer, zcb_access access, uint64_t timeout_ns)
{
    ZCB_TRY(zcb_check_buffer(buffer));
    if (access < ZCB_READ || access > ZCB_OVERWRITE)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the access is %d, which is no zcb_access", (int)access);
    uint64_t deadline = zcb_deadline(timeout_ns);
    zcb_status status = ZCB_OK;
    pthread_mutex_lock(&buffer->lock);
    if (!zcb_pending_wait(buffer, ZCB_WORK_OUTSIDE, deadline))
        status = ZCB_FAIL(ZCB_TIMEOUT, "an outside party is still using the buffer");
    else if (buffer->descriptor)
        status = zcb_await_descriptor(buffer, access, deadline);
    if (status == ZCB_OK)
        status = zcb_check_not_failed(buffer);
    pthread_mutex_unlock(&buffer->lock);
    return status;
}
