/* Each kind of explicit transfer of memory objects, with a size of its own. */
#include <pthread.h>

#include "tests/trace_opencl/programs/rig.h"

static const size_t corner[3] = {0};

static void ranges_and_rectangles(cl_mem first, cl_mem second, unsigned char *host)
{
    const size_t box[3] = {10, 7, 3};
    const size_t inside[3] = {4, 2, 1};
    for (int i = 0; i < 3; i++) {
        CL(clEnqueueWriteBuffer(queue, first, CL_TRUE, 16, 1001, host, NO_EVENTS));
    }
    CL(clEnqueueCopyBuffer(queue, first, second, 16, 0, 1002, NO_EVENTS));
    CL(clEnqueueCopyBufferRect(queue, first, second, inside, corner, box, 32, 512, 0, 0,
                               NO_EVENTS));
    CL(clEnqueueWriteBufferRect(queue, first, CL_TRUE, inside, corner, box, 32, 512, 64, 1024, host,
                                NO_EVENTS));
    CL(clEnqueueReadBufferRect(queue, first, CL_TRUE, corner, inside, (size_t[]){11, 5, 2}, 0, 0,
                               32, 512, host, NO_EVENTS));
    memset(host, 0, BLOCK);
    MARK("read");
    CL(clEnqueueReadBuffer(queue, second, CL_FALSE, 0, 1003, host, NO_EVENTS));
    CL(clFinish(queue));
    REQUIRE(all_are(host, 1003, 7) && host[1003] == 0);
}

static void refused(cl_mem first, cl_mem second, unsigned char *host)
{
    REQUIRE(clEnqueueWriteBuffer(queue, first, CL_TRUE, 1, BLOCK, host, NO_EVENTS) != CL_SUCCESS);
    REQUIRE(clEnqueueCopyBuffer(queue, first, second, 1, 0, BLOCK, NO_EVENTS) != CL_SUCCESS);
    REQUIRE(clEnqueueReadBufferRect(queue, first, CL_TRUE, corner, corner, (size_t[]){BLOCK, 2, 1},
                                    0, 0, 0, 0, host, NO_EVENTS) != CL_SUCCESS);
    REQUIRE(!clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 64, NULL, NULL));
}

static void through_staging(cl_mem target)
{
    cl_mem staging = new_buffer(CL_MEM_ALLOC_HOST_PTR, BLOCK, NULL);
    unsigned char *pinned = map(staging, CL_MAP_WRITE, 0, BLOCK);
    memset(pinned, 1, BLOCK);
    CL(clEnqueueWriteBuffer(queue, target, CL_TRUE, 0, 1004, pinned + 100, NO_EVENTS));
    unmap(staging, pinned);
    CL(clFinish(queue));
    CL(clReleaseMemObject(staging));
}

static void buffers(void)
{
    unsigned char *host = filled(BLOCK, 7);
    MARK("create");
    cl_mem first = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BLOCK, host, NULL);
    cl_mem second = new_buffer(0, BLOCK, NULL);
    CL(clEnqueueFillBuffer(queue, second, host, 1, 0, BLOCK, NO_EVENTS));
    ranges_and_rectangles(first, second, host);
    refused(first, second, host);
    through_staging(first);
    CL(clReleaseMemObject(first));
    CL(clReleaseMemObject(second));
    free(host);
}

/* Pixels of 4 bytes, and rows with gaps that no transfer counts. */
static void images(void)
{
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc stack = {.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                 .image_width = 16,
                                 .image_height = 8,
                                 .image_array_size = 3};
    unsigned char *host = filled(BLOCK, 7);
    cl_mem flat = clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &format, 20, 10, 128, host, NULL);
    cl_mem layers = clCreateImage(context, 0, &format, &stack, NULL, NULL);
    cl_mem buffer = new_buffer(0, BLOCK, NULL);
    REQUIRE(flat && layers);

    CL(clEnqueueWriteImage(queue, layers, CL_TRUE, corner, (size_t[]){5, 3, 2}, 64, 512, host,
                           NO_EVENTS));
    CL(clEnqueueCopyImage(queue, flat, layers, corner, corner, (size_t[]){6, 3, 1}, NO_EVENTS));
    CL(clEnqueueCopyImageToBuffer(queue, flat, buffer, corner, (size_t[]){7, 3, 1}, 0, NO_EVENTS));
    CL(clEnqueueCopyBufferToImage(queue, buffer, flat, 0, corner, (size_t[]){2, 3, 1}, NO_EVENTS));
    CL(clEnqueueReadImage(queue, flat, CL_TRUE, corner, (size_t[]){9, 3, 1}, 64, 0, host,
                          NO_EVENTS));
    size_t row;
    void *pixels = clEnqueueMapImage(queue, flat, CL_TRUE, CL_MAP_WRITE, corner,
                                     (size_t[]){11, 3, 1}, &row, NULL, NO_EVENTS, NULL);
    REQUIRE(pixels);
    unmap(flat, pixels);
    CL(clFinish(queue));

    /* An image keeps the storage of a buffer that the program has released. */
    cl_mem over_host = new_buffer(CL_MEM_USE_HOST_PTR, BLOCK, host);
    const cl_image_desc line = {
        .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 256, .buffer = over_host};
    cl_mem view = clCreateImage(context, 0, &format, &line, NULL, NULL);
    CL(clReleaseMemObject(over_host));
    CL(clEnqueueReadImage(queue, view, CL_TRUE, (size_t[]){8, 0, 0}, (size_t[]){13, 1, 1}, 0, 0,
                          host + 32, NO_EVENTS));

    const cl_mem all[] = {flat, layers, buffer, view};
    for (size_t i = 0; i < 4; i++)
        CL(clReleaseMemObject(all[i]));
    free(host);
}

static void *write_many(void *host)
{
    cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
    for (int i = 0; i < 500; i++) {
        cl_mem buffer = new_buffer(0, 64, NULL);
        CL(clEnqueueWriteBuffer(own, buffer, i % 50 == 49, 0, 33, host, NO_EVENTS));
        CL(clReleaseMemObject(buffer));
    }
    CL(clReleaseCommandQueue(own));
    return NULL;
}

static void threads(void)
{
    static char host[64];
    pthread_t writers[4];
    for (size_t i = 0; i < 4; i++)
        REQUIRE(pthread_create(&writers[i], NULL, write_many, host) == 0);
    for (size_t i = 0; i < 4; i++)
        pthread_join(writers[i], NULL);
}

/* Small transfers behind a slow kernel, and a large one that does not block. */
static void behind_a_kernel(void)
{
    unsigned char *host = filled(FRAME, 7);
    cl_mem buffer = new_buffer(CL_MEM_COPY_HOST_PTR, FRAME, host);
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, FRAME, host, NO_EVENTS));
    CL(clFinish(queue));
    launch_slow_kernel(buffer);
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 64, host, NO_EVENTS));
    launch_slow_kernel(buffer);
    unmap(buffer, map(buffer, CL_MAP_READ, 0, 64));
    CL(clReleaseMemObject(buffer));
    free(host);
}

static void wait_for_a_copy(void)
{
    unsigned char *host = filled(8 * FRAME, 7);
    cl_mem buffer = new_buffer(0, 8 * FRAME, NULL);
    cl_event done;
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 8 * FRAME, host, 0, NULL, &done));
    CL(clWaitForEvents(1, &done));
    CL(clReleaseEvent(done));
    CL(clReleaseMemObject(buffer));
    free(host);
}

static void command_buffer(void)
{
    clCreateCommandBufferKHR_fn create;
    clFinalizeCommandBufferKHR_fn finalize;
    clEnqueueCommandBufferKHR_fn enqueue;
    clReleaseCommandBufferKHR_fn release;
    LOOK_UP(create, "clCreateCommandBufferKHR");
    LOOK_UP(finalize, "clFinalizeCommandBufferKHR");
    LOOK_UP(enqueue, "clEnqueueCommandBufferKHR");
    LOOK_UP(release, "clReleaseCommandBufferKHR");
    cl_command_buffer_khr commands = create(1, &queue, NULL, NULL);
    CL(finalize(commands));
    if (!is_mended)
        CL(enqueue(0, NULL, commands, NO_EVENTS));
    CL(clFinish(queue));
    CL(release(commands));
}

const scene counting_scenes[] = {
    {"buffers", buffers},
    {"images", images},
    {"threads", threads},
    {"behind-a-kernel", behind_a_kernel},
    {"wait-for-a-copy", wait_for_a_copy},
    {"command-buffer", command_buffer},
    {0},
};
