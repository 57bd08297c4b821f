/* Mistakes that real programs have made, each with its remedy. */
#include <sys/mman.h>

#include "tests/trace_opencl/programs/rig.h"

static cl_mem import(void *bytes, size_t size, cl_int *code)
{
    __typeof__(clImportMemoryARM) *import_memory;
    LOOK_UP(import_memory, "clImportMemoryARM");
    MARK("import");
    cl_mem buffer = import_memory(context, CL_MEM_READ_WRITE, NULL, bytes, size, code);
    REQUIRE(buffer || code);
    return buffer;
}

/* The driver has to fault in every page of a fresh block. */
static void fresh_import(void)
{
    unsigned char *block =
        mmap(NULL, FRAME, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(block != MAP_FAILED);
    if (is_mended)
        memset(block, 0, FRAME);
    cl_mem buffer = import(block, FRAME, NULL);
    launch(add_four(), buffer, FRAME);
    CL(clFinish(queue));
    REQUIRE(all_are(block, FRAME, 4));
    CL(clReleaseMemObject(buffer));
    munmap(block, FRAME);
}

/* An imported vector, flushed after each pass and then mapped, which old drivers refuse. */
static void imported_vector(void)
{
    unsigned char *vector = filled(BLOCK, 0);
    cl_mem buffer = import(vector, BLOCK, NULL);
    for (int frame = 0; frame < (int)FRAMES; frame++) {
        memset(vector, frame, BLOCK);
        for (size_t pass = 0; pass < PASSES; pass++) {
            launch(add_four(), buffer, BLOCK);
            if (!is_mended) {
                MARK("flush");
                CL(clFlush(queue));
            }
        }
        CL(clFinish(queue));
        REQUIRE(all_are(vector, BLOCK, frame + 4 * (int)PASSES));
    }
    if (!is_mended) {
        MARK("map");
        void *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 8, NO_EVENTS, NULL);
        if (view)
            unmap(buffer, view);
        CL(clFinish(queue));
    }
    CL(clReleaseMemObject(buffer));
    free(vector);
}

static void video_by_copies(unsigned char *pixels)
{
    cl_mem image = new_buffer(0, FRAME, NULL);
    cl_mem points = new_buffer(0, BLOCK, NULL);
    for (int frame = 0; frame < (int)FRAMES; frame++) {
        memset(pixels, frame, FRAME);
        MARK("upload");
        CL(clEnqueueWriteBuffer(queue, image, CL_TRUE, 0, FRAME, pixels, NO_EVENTS));
        CL(clEnqueueWriteBuffer(queue, points, CL_TRUE, 0, BLOCK, pixels, NO_EVENTS));
        launch(add_four(), image, FRAME);
        launch(add_four(), points, BLOCK);
        CL(clEnqueueReadBuffer(queue, points, CL_TRUE, 0, BLOCK, pixels, NO_EVENTS));
        REQUIRE(all_are(pixels, BLOCK, frame + 4));
    }
    CL(clReleaseMemObject(image));
    CL(clReleaseMemObject(points));
}

/* The driver's own memory, and one wait a frame. */
static void video_by_maps(void)
{
    cl_mem image = new_buffer(CL_MEM_ALLOC_HOST_PTR, FRAME, NULL);
    cl_mem points = new_buffer(CL_MEM_ALLOC_HOST_PTR, BLOCK, NULL);
    unsigned char *pixels = map(image, CL_MAP_WRITE, 0, FRAME);
    unsigned char *found = map(points, CL_MAP_WRITE, 0, BLOCK);
    for (int frame = 0; frame < (int)FRAMES; frame++) {
        unmap(image, memset(pixels, frame, FRAME));
        unmap(points, memset(found, frame, BLOCK));
        launch(add_four(), image, FRAME);
        launch(add_four(), points, BLOCK);
        pixels = clEnqueueMapBuffer(queue, image, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                    FRAME, NO_EVENTS, NULL);
        found = map(points, CL_MAP_READ | CL_MAP_WRITE, 0, BLOCK);
        REQUIRE(pixels && all_are(found, BLOCK, frame + 4));
    }
    unmap(image, pixels);
    unmap(points, found);
    CL(clReleaseMemObject(image));
    CL(clReleaseMemObject(points));
}

/* The driver lists the import extension but refuses it, so the program falls back. */
static void video(void)
{
    unsigned char *pixels = filled(FRAME, 0);
    cl_int code;
    REQUIRE(!import(pixels, FRAME, &code) && code == CL_OUT_OF_HOST_MEMORY);
    if (is_mended)
        video_by_maps();
    else
        video_by_copies(pixels);
    free(pixels);
}

/* malloc aligns to 16 bytes, and the driver shares only whole cache lines. */
static void misaligned(void)
{
    unsigned char *block = filled(FRAME + 4096, 0);
    unsigned char *pixels = block + (is_mended ? 0 : 16);
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, FRAME, pixels);
    for (int frame = 1; frame <= (int)FRAMES; frame++) {
        launch(add_four(), buffer, FRAME);
        REQUIRE(all_are(map(buffer, CL_MAP_READ, 0, FRAME), FRAME, 4 * frame));
        unmap(buffer, pixels);
    }
    CL(clFinish(queue));
    CL(clReleaseMemObject(buffer));
    free(block);
}

/* Shared memory removed the copies, but the allocations ate the gain. */
static void buffer_per_frame(void)
{
    cl_mem kept = is_mended ? new_buffer(CL_MEM_ALLOC_HOST_PTR, FRAME, NULL) : NULL;
    for (int frame = 0; frame < (int)FRAMES; frame++) {
        MARK("allocate");
        cl_mem buffer = kept ? kept : clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, FRAME, 0, 0);
        unmap(buffer, memset(map(buffer, CL_MAP_WRITE, 0, FRAME), frame, FRAME));
        launch(add_four(), buffer, FRAME);
        unsigned char *result = map(buffer, CL_MAP_READ, 0, FRAME);
        REQUIRE(all_are(result, FRAME, frame + 4));
        unmap(buffer, result);
        if (!kept)
            CL(clReleaseMemObject(buffer));
    }
    if (kept)
        CL(clReleaseMemObject(kept));
}

const scene story_scenes[] = {
    {"fresh-import", fresh_import}, {"imported-vector", imported_vector},   {"video", video},
    {"misaligned", misaligned},     {"buffer-per-frame", buffer_per_frame}, {0},
};
