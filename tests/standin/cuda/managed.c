#include "managed.h"

#include "call.h"
#include "capture.h"
#include "model.h"
#include "stream.h"
#include "tool.h"
#include "violation.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct attach_work {
    work header;
    CUdeviceptr address;
    unsigned attachment;
    bool counted; /* in the region's pending_attachments */
} attach_work;

/* A destroyed stream's memory goes back to how it was allocated. */
static unsigned attachment_of(const region *self)
{
    const stream *on = self->attached_stream;
    return on && on->retired && !on->first ? self->flags : self->attachment;
}

static bool is_active(const stream *on, bool copies_count)
{
    return !on->calling_host &&
           (on->pending[WORK_KERNEL] > 0 || (copies_count && on->pending[WORK_COPY] > 0));
}

static bool gpu_owns(const region *self)
{
    if (self->pending_attachments > 0)
        return true;
    if (attachment_of(self) == CU_MEM_ATTACH_HOST)
        return false;
    if (attachment_of(self) == CU_MEM_ATTACH_SINGLE)
        return is_active(self->attached_stream, true);
    for (stream *each = all_streams; each; each = each->next)
        if (is_active(each, false))
            return true;
    return false;
}

void managed_update_protection(void)
{
    if (model->concurrent_managed)
        return;
    region *each;
    for (size_t cursor = 0; (each = object_next(STANDIN_CUDA_MANAGED_MEMORY, &cursor));) {
        bool hide = gpu_owns(each);
        if (hide != each->hidden_from_cpu &&
            mprotect(each->addresses.start, whole_pages(each->size),
                     hide ? PROT_NONE : PROT_READ | PROT_WRITE) != 0)
            fatal("could not protect managed memory");
        each->hidden_from_cpu = hide;
    }
}

static CUresult map_both_sides(region *created, int fd)
{
    size_t size = whole_pages(created->size);
    REQUIRE(ftruncate(fd, (off_t)size) == 0, CUDA_ERROR_OUT_OF_MEMORY);
    TRY(region_add_backing(created, fd));
    TRY(region_add_device_address(created));
    void *view = mmap(created->addresses.start, size, PROT_READ | PROT_WRITE,
                      MAP_FIXED | MAP_SHARED | MAP_POPULATE, fd, 0);
    REQUIRE(view != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
    created->host = created->device;
    created->attachment = created->flags;
    managed_update_protection();
    return CUDA_SUCCESS;
}

CUresult managed_map(region *created)
{
    int fd = memfd_create("managed", MFD_CLOEXEC);
    REQUIRE(fd >= 0, CUDA_ERROR_OUT_OF_MEMORY);
    CUresult result = map_both_sides(created, fd);
    close(fd);
    return result;
}

CUresult managed_check_kernel(const region *used, const stream *on)
{
    if (used->header.kind != STANDIN_CUDA_MANAGED_MEMORY || model->concurrent_managed ||
        attachment_of(used) == CU_MEM_ATTACH_GLOBAL || used->attached_stream == on)
        return CUDA_SUCCESS;
    return violation(CUDA_ERROR_ILLEGAL_ADDRESS, "a kernel used managed memory attached to %s",
                     attachment_of(used) == CU_MEM_ATTACH_HOST ? "the host" : "another stream");
}

void managed_forget_stream(const stream *gone)
{
    region *each;
    for (size_t cursor = 0; (each = object_next(STANDIN_CUDA_MANAGED_MEMORY, &cursor));) {
        if (each->attached_stream == gone) {
            each->attached_stream = NULL;
            each->attachment = each->flags;
        }
    }
    managed_update_protection();
}

static region *managed_at(CUdeviceptr address)
{
    region *found = region_at_device(address);
    return found && found->header.kind == STANDIN_CUDA_MANAGED_MEMORY ? found : NULL;
}

static CUresult run_attach(void *self, stream *on)
{
    const attach_work *task = self;
    region *found = managed_at(task->address);
    if (!found)
        return violation(CUDA_SUCCESS, "managed memory was freed with an attachment still queued");
    found->attachment = task->attachment;
    found->attached_stream = task->attachment == CU_MEM_ATTACH_SINGLE ? on : NULL;
    found->pending_attachments -= task->counted;
    return CUDA_SUCCESS;
}

CUresult cuStreamAttachMemAsync(CUstream hStream, CUdeviceptr dptr, size_t length, unsigned flags)
{
    ENTER(NEEDS_CONTEXT);
    stream *on;
    TRY(stream_use(hStream, &on));
    TRY(capture_forbid(on));
    region *found = managed_at(dptr);
    REQUIRE(found && found->device == dptr && (length == 0 || length == found->size),
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ||
                (flags == CU_MEM_ATTACH_SINGLE && on->kind != STREAM_LEGACY),
            CUDA_ERROR_INVALID_VALUE);

    attach_work *task = work_create(WORK_ATTACH, sizeof *task, run_attach);
    /* A move away from the host may take effect at any moment, so the CPU loses the bytes now. */
    *task = (attach_work){task->header, dptr, flags, .counted = flags != CU_MEM_ATTACH_HOST};
    found->pending_attachments += task->counted;
    stream_submit(on, &task->header);
    return CUDA_SUCCESS;
}

/* Hints move nothing here, but are checked. */
static CUresult check_hint(CUdeviceptr address, size_t size, CUdevice device)
{
    const region *found = managed_at(address);
    bool inside = found && size <= found->size - region_offset(found, address);
    REQUIRE(size > 0 && (inside || (!found && model->host_page_tables)), CUDA_ERROR_INVALID_VALUE);
    REQUIRE(model->concurrent_managed && (device == CU_DEVICE_CPU || model_has_device(device)),
            CUDA_ERROR_INVALID_DEVICE);
    return CUDA_SUCCESS;
}

CUresult cuMemAdvise(CUdeviceptr devPtr, size_t count, CUmem_advise advice, CUdevice device)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(advice >= CU_MEM_ADVISE_SET_READ_MOSTLY && advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY,
            CUDA_ERROR_INVALID_VALUE);
    return check_hint(devPtr, count, device);
}

CUresult cuMemPrefetchAsync(CUdeviceptr devPtr, size_t count, CUdevice dstDevice, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    stream *on;
    TRY(stream_use(hStream, &on));
    TRY(check_hint(devPtr, count, dstDevice));
    tool_report(&(standin_cuda_move){
        .migrated_address = devPtr,
        .to = dstDevice == CU_DEVICE_CPU ? STANDIN_CUDA_HOST_MEMORY : STANDIN_CUDA_DEVICE_MEMORY,
        .bytes = count,
        .begin_ns = standin_cuda_now(),
    });
    return CUDA_SUCCESS;
}
