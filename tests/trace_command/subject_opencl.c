#include <stdlib.h>
#include <string.h>

#include "support/opencl_calls.h"
#include "tests/trace_command/subject.h"

#define PAGE 4096

static _Alignas(PAGE) char pages[SUBJECT_BYTES + PAGE];

typedef struct session {
    zcb_device *device;
    opencl_calls cl;
    cl_command_queue queue;
    cl_mem buffer;
} session;

static session begin(cl_mem_flags flags, size_t bytes, void *host)
{
    session self = {0};
    require(zcb_open("opencl", NULL, &self.device) == ZCB_OK, "zcb_open");
    require(!opencl_calls_load(self.device, &self.cl), "opencl_calls_load");
    cl_context context = zcb_opencl_context(self.device);
    self.queue = self.cl.CreateCommandQueue(context, zcb_opencl_device_id(self.device), 0, NULL);
    self.buffer = self.cl.CreateBuffer(context, CL_MEM_READ_WRITE | flags, bytes, host, NULL);
    require(self.queue && self.buffer, "clCreateBuffer");
    return self;
}

static void end(const session *self)
{
    require(self->cl.Finish(self->queue) == CL_SUCCESS, "clFinish");
    self->cl.ReleaseMemObject(self->buffer);
    self->cl.ReleaseCommandQueue(self->queue);
    zcb_close(self->device);
}

void write_buffer(size_t bytes)
{
    session self = begin(0, bytes, NULL);
    void *data = calloc(bytes, 1);
    require(self.cl.EnqueueWriteBuffer(self.queue, self.buffer, CL_TRUE, 0, bytes, data, 0, NULL,
                                       NULL) == CL_SUCCESS,
            "clEnqueueWriteBuffer");
    free(data);
    end(&self);
}

static void map_and_unmap(cl_mem_flags flags, void *host)
{
    session self = begin(flags, SUBJECT_BYTES, host);
    void *data = self.cl.EnqueueMapBuffer(self.queue, self.buffer, CL_TRUE, CL_MAP_WRITE, 0,
                                          SUBJECT_BYTES, 0, NULL, NULL, NULL);
    require(data && self.cl.EnqueueUnmapMemObject(self.queue, self.buffer, data, 0, NULL, NULL) ==
                        CL_SUCCESS,
            "a map");
    end(&self);
}

void map_host_pointer(size_t offset_in_page)
{
    memset(pages, 1, sizeof pages);
    map_and_unmap(CL_MEM_USE_HOST_PTR, pages + offset_in_page);
}

void import_pages(size_t unused)
{
    (void)unused;
    typedef cl_mem import_call(cl_context, cl_mem_flags, const intptr_t *, void *, size_t,
                               cl_int *);
    session self = begin(0, 1, NULL);
    import_call *import = (import_call *)opencl_extension(
        &self.cl, zcb_opencl_device_id(self.device), "clImportMemoryARM");
    memset(pages, 1, sizeof pages);
    cl_mem imported = import ? import(zcb_opencl_context(self.device), CL_MEM_READ_WRITE, NULL,
                                      pages, SUBJECT_BYTES, NULL)
                             : NULL;
    require(imported != NULL, "clImportMemoryARM");
    self.cl.ReleaseMemObject(imported);
    end(&self);
}

void map_plain_buffer(size_t unused)
{
    (void)unused;
    map_and_unmap(0, NULL);
}
