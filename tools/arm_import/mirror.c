/* Each side is compared with the bytes that both had at the last copy. So nothing is uploaded
 * unless the CPU wrote, and the program's memory is written only where a kernel changed it. */
#include "tools/arm_import/mirror.h"

#include <stdlib.h>
#include <string.h>

#include "tools/arm_import/process.h"

enum {
    MERGE_BLOCK = 256
};

struct mirror {
    cl_command_queue queue; /* our own, since the program's are held up meanwhile */
    unsigned char *host;
    unsigned char *agreed;
    unsigned char *fetched; /* NULL if kernels only read */
    bool is_in_doubt;       /* an upload failed, so `agreed` says nothing about the device */
};

static cl_int upload(mirror *self, mirror_part part)
{
    unsigned char *agreed = self->agreed + part.offset;
    memcpy(agreed, self->host + part.offset, part.size);
    cl_event done;
    cl_int code = intercept_next.clEnqueueWriteBuffer(self->queue, part.buffer, CL_FALSE, 0,
                                                      part.size, agreed, 0, NULL, &done);
    if (code == CL_SUCCESS) {
        /* A blocking write may return before the bytes are where another queue sees them. */
        code = intercept_next.clWaitForEvents(1, &done);
        intercept_next.clReleaseEvent(done);
    }
    if (code == CL_SUCCESS)
        tally()->bytes_to_device += part.size;
    else
        self->is_in_doubt = true;
    return code;
}

cl_int mirror_create(const import_request *request, cl_device_id device, cl_mem buffer,
                     mirror **created)
{
    mirror *self = calloc(1, sizeof *self);
    if (!self)
        return CL_OUT_OF_HOST_MEMORY;
    bool is_written = !(request->flags & CL_MEM_READ_ONLY);
    self->host = request->memory;
    self->agreed = malloc(request->size);
    self->fetched = is_written ? malloc(request->size) : NULL;
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (self->agreed && (self->fetched || !is_written))
        self->queue = intercept_next.clCreateCommandQueue(request->context, device, 0, &code);
    if (code == CL_SUCCESS)
        code = upload(self, (mirror_part){buffer, 0, request->size});
    if (code == CL_SUCCESS)
        *created = self;
    else
        mirror_destroy(self);
    return code;
}

void mirror_destroy(mirror *self)
{
    if (!self)
        return;
    if (self->queue)
        intercept_next.clReleaseCommandQueue(self->queue);
    free(self->agreed);
    free(self->fetched);
    free(self);
}

cl_int mirror_to_device(mirror *self, mirror_part part)
{
    bool is_current = !self->is_in_doubt &&
                      memcmp(self->host + part.offset, self->agreed + part.offset, part.size) == 0;
    return is_current ? CL_SUCCESS : upload(self, part);
}

static void merge(unsigned char *host, unsigned char *agreed, const unsigned char *fetched,
                  size_t size)
{
    if (memcmp(fetched, agreed, size) == 0)
        return;
    if (memcmp(host, agreed, size) == 0)
        memcpy(host, fetched, size);
    else
        for (size_t i = 0; i < size; i++)
            if (fetched[i] != agreed[i])
                host[i] = fetched[i];
    memcpy(agreed, fetched, size);
}

cl_int mirror_to_host(mirror *self, mirror_part part)
{
    if (!self->fetched)
        return CL_SUCCESS;
    cl_int code =
        intercept_next.clEnqueueReadBuffer(self->queue, part.buffer, CL_TRUE, 0, part.size,
                                           self->fetched + part.offset, 0, NULL, NULL);
    if (code != CL_SUCCESS)
        return code;
    tally()->bytes_to_host += part.size;
    size_t end = part.offset + part.size;
    for (size_t at = part.offset; at < end; at += MERGE_BLOCK)
        merge(self->host + at, self->agreed + at, self->fetched + at,
              end - at < MERGE_BLOCK ? end - at : MERGE_BLOCK);
    return CL_SUCCESS;
}
