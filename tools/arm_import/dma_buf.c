/* Kernels may overlap, so the first to start opens a window and the last to end closes it. For
 * external memory that is an acquire and a release. Through a mapping, kernels and copies count as
 * the CPU's accesses, so it is DMA_BUF_IOCTL_SYNC. */
#include "tools/arm_import/dma_buf.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

typedef cl_int CL_API_CALL hand_over(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                                     cl_uint wait_count, const cl_event *waits, cl_event *event);

/* Newer than some headers. */
enum {
    HANDLE_DMA_BUF = 0x2067
};

typedef struct mapping {
    void *start;
    size_t size;
} mapping;

struct dma_buf {
    int fd;
    bool is_writable;
    bool kernels_write;
    bool keeps_consistency;
    mapping pages;

    cl_mem external;
    cl_command_queue queue; /* our own, since the program's are held up meanwhile */
    hand_over *acquire, *release;

    int kernels; /* after a failure, an end may arrive before its beginning */
    bool is_open;
};

dma_buf *dma_buf_create(const import_request *request)
{
    int fd = fcntl(request->fd, F_DUPFD_CLOEXEC, 0);
    dma_buf *self = fd < 0 ? NULL : malloc(sizeof *self);
    if (self)
        *self = (dma_buf){.fd = fd,
                          .is_writable = request->writable,
                          .kernels_write = !(request->flags & CL_MEM_READ_ONLY),
                          .keeps_consistency = request->keeps_consistency,
                          .pages.size = request->size};
    else if (fd >= 0)
        close(fd);
    return self;
}

void dma_buf_destroy(dma_buf *self)
{
    if (!self)
        return;
    if (self->queue)
        intercept_next.clReleaseCommandQueue(self->queue);
    if (self->external)
        intercept_next.clReleaseMemObject(self->external);
    if (self->pages.start)
        munmap(self->pages.start, self->pages.size);
    close(self->fd);
    free(self);
}

static hand_over *look_up(cl_device_id device, const char *name)
{
    cl_platform_id platform;
    if (intercept_next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                                       &platform, NULL) != CL_SUCCESS)
        return NULL;
    return (hand_over *)intercept_next.clGetExtensionFunctionAddressForPlatform(platform, name);
}

cl_int dma_buf_import(dma_buf *self, const import_request *request, cl_device_id device,
                      cl_mem *buffer)
{
    self->acquire = look_up(device, "clEnqueueAcquireExternalMemObjectsKHR");
    self->release = look_up(device, "clEnqueueReleaseExternalMemObjectsKHR");
    if (!self->acquire || !self->release)
        return CL_INVALID_OPERATION;
    cl_int code;
    self->queue = intercept_next.clCreateCommandQueue(request->context, device, 0, &code);
    if (!self->queue)
        return code;

    int drivers = fcntl(self->fd, F_DUPFD_CLOEXEC, 0);
    if (drivers < 0)
        return CL_OUT_OF_HOST_MEMORY;
    const cl_mem_properties handle[] = {HANDLE_DMA_BUF, (cl_mem_properties)drivers, 0};
    *buffer = self->external = intercept_next.clCreateBufferWithProperties(
        request->context, handle, request->flags & KERNEL_ACCESS_FLAGS, request->size, NULL, &code);
    /* A sub-buffer may outlive the program's reference, and it is the whole that is acquired. */
    if (*buffer)
        intercept_next.clRetainMemObject(*buffer);
    else
        close(drivers);
    return code;
}

void *dma_buf_map(dma_buf *self)
{
    int protection = self->is_writable ? PROT_READ | PROT_WRITE : PROT_READ;
    void *start = mmap(NULL, self->pages.size, protection, MAP_SHARED, self->fd, 0);
    self->pages.start = start == MAP_FAILED ? NULL : start;
    return self->pages.start;
}

static void unmap(cl_mem buffer, void *data)
{
    (void)buffer;
    mapping *pages = data;
    munmap(pages->start, pages->size);
    free(pages);
}

void dma_buf_leave_mapping_to(dma_buf *self, cl_mem buffer)
{
    mapping *left = malloc(sizeof *left);
    if (!left)
        return;
    *left = self->pages;
    if (intercept_next.clSetMemObjectDestructorCallback(buffer, unmap, left) == CL_SUCCESS)
        self->pages.start = NULL;
    else
        free(left);
}

static cl_int sync_caches(const dma_buf *self, __u64 flags)
{
    while (ioctl(self->fd, DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){flags}) != 0) {
        /* ENOTTY: before Linux 4.6, exporters kept mappings coherent by themselves. */
        if (errno != EINTR && errno != EAGAIN)
            return errno == ENOTTY ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
    }
    return CL_SUCCESS;
}

/* What the program leaves to the driver with the consistency key. */
static cl_int sync_for_program(const dma_buf *self, __u64 direction)
{
    if (!self->keeps_consistency)
        return CL_SUCCESS;
    cl_int code = sync_caches(self, DMA_BUF_SYNC_START | direction);
    return code == CL_SUCCESS ? sync_caches(self, DMA_BUF_SYNC_END | direction) : code;
}

static cl_int run(const dma_buf *self, hand_over *command)
{
    cl_event done;
    cl_int code = command(self->queue, 1, &self->external, 0, NULL, &done);
    if (code == CL_SUCCESS) {
        code = intercept_next.clWaitForEvents(1, &done);
        intercept_next.clReleaseEvent(done);
    }
    return code;
}

static __u64 direction_of(const dma_buf *self)
{
    return self->kernels_write ? DMA_BUF_SYNC_RW : DMA_BUF_SYNC_READ;
}

cl_int dma_buf_begin(dma_buf *self, bool will_run)
{
    self->kernels++;
    if (self->is_open || !will_run)
        return CL_SUCCESS;
    cl_int code = self->is_writable ? sync_for_program(self, DMA_BUF_SYNC_WRITE) : CL_SUCCESS;
    if (code == CL_SUCCESS)
        code = self->external ? run(self, self->acquire)
                              : sync_caches(self, DMA_BUF_SYNC_START | direction_of(self));
    self->is_open = code == CL_SUCCESS;
    return code;
}

cl_int dma_buf_end(dma_buf *self)
{
    if (--self->kernels > 0 || !self->is_open)
        return CL_SUCCESS;
    self->is_open = false;
    if (!self->external)
        return sync_caches(self, DMA_BUF_SYNC_END | direction_of(self));
    cl_int code = run(self, self->release);
    return code == CL_SUCCESS && self->kernels_write ? sync_for_program(self, DMA_BUF_SYNC_READ)
                                                     : code;
}
