/* Programs with no read or write in them, that a driver may copy for all the same. */
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>

#include "tests/trace_opencl/programs/rig.h"

/* The usual recipe for sharing, with each kind of map. */
static void maps(void)
{
    cl_mem buffer = new_buffer(CL_MEM_ALLOC_HOST_PTR, FRAME, NULL);
    for (int frame = 0; frame < (int)FRAMES; frame++) {
        unmap(buffer, memset(map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, FRAME), frame, FRAME));
        launch(add_four(), buffer, FRAME);
        unsigned char *output = map(buffer, CL_MAP_READ, 4096, BLOCK);
        REQUIRE(all_are(output, BLOCK, frame + 4));
        unmap(buffer, output);
    }
    CL(clReleaseMemObject(buffer));
}

static cl_mem part_of(cl_mem buffer, size_t offset, size_t size)
{
    const cl_buffer_region region = {offset, size};
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    REQUIRE(part);
    return part;
}

static void host_pointer(void)
{
    unsigned char *host = filled(BLOCK, 1);
    cl_mem whole = new_buffer(CL_MEM_USE_HOST_PTR, BLOCK, host);
    cl_mem part = part_of(whole, 8192, 4096);
    CL(clRetainMemObject(part));
    CL(clReleaseMemObject(part));
    CL(clReleaseMemObject(whole));

    /* Only the first kernel sends the storage. */
    launch(add_four(), part, 4096);
    launch(add_four(), part, 4096);
    CL(clEnqueueReadBuffer(queue, part, CL_TRUE, 64, 1001, host + 8192 + 64, NO_EVENTS));
    REQUIRE(all_are(host + 8192 + 64, 1001, 9));
    CL(clEnqueueWriteBuffer(queue, part, CL_TRUE, 64, 902, host + 8192 + 64, NO_EVENTS));
    CL(clEnqueueReadBufferRect(queue, part, CL_TRUE, (size_t[]){8, 2, 0}, (size_t[]){8, 2, 0},
                               (size_t[]){10, 3, 1}, 128, 0, 128, 0, host + 8192, NO_EVENTS));
    unsigned char elsewhere[103];
    CL(clEnqueueReadBuffer(queue, part, CL_TRUE, 0, sizeof elsewhere, elsewhere, NO_EVENTS));
    CL(clReleaseMemObject(part));
    free(host);
}

/* Drivers give a released object's handle to the next one. */
static void reused_handles(void)
{
    unsigned char *host = filled(BLOCK, 1);
    for (size_t i = 0; i < FRAMES; i++) {
        CL(clReleaseMemObject(new_buffer(CL_MEM_USE_HOST_PTR, BLOCK, host)));
        cl_mem plain = new_buffer(0, BLOCK, NULL);
        CL(clEnqueueWriteBuffer(queue, plain, CL_TRUE, 0, 1001, host, NO_EVENTS));
        CL(clReleaseMemObject(plain));
    }
    free(host);
}

static void clones_and_migrations(void)
{
    unsigned char *host = filled(BLOCK, 1);
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, BLOCK, host);
    cl_mem other = new_buffer(0, 4096, NULL);
    CL(clSetKernelArg(add_four(), 0, sizeof(cl_mem), &buffer));
    cl_kernel clone = clCloneKernel(add_four(), NULL);
    CL(clSetKernelArg(add_four(), 0, sizeof(cl_mem), &other));
    launch(clone, NULL, BLOCK);

    const cl_mem both[] = {buffer, other};
    CL(clEnqueueMigrateMemObjects(queue, 2, both, 0, NO_EVENTS));
    CL(clEnqueueMigrateMemObjects(queue, 2, both, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS));
    CL(clEnqueueMigrateMemObjects(queue, 1, &other, 0, NO_EVENTS));
    CL(clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
                                  NO_EVENTS));
    CL(clFinish(queue));
    CL(clReleaseKernel(clone));
    CL(clReleaseMemObject(buffer));
    CL(clReleaseMemObject(other));
    free(host);
}

/* Trusts "unified memory", and looks at its own pointer. Mended, it maps first. */
static void trust_the_pointer(size_t rounds)
{
    unsigned char *host = filled(4096, 1);
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, 4096, host);
    for (size_t round = 1; round <= rounds; round++) {
        launch(add_four(), buffer, 4096);
        CL(clFinish(queue));
        if (is_mended)
            map(buffer, CL_MAP_READ, 0, 4096);
        puts(all_are(host, 4096, (int)(1 + 4 * round)) ? "fresh" : "stale");
        if (is_mended)
            unmap(buffer, host);
    }
    CL(clFinish(queue));
    CL(clReleaseMemObject(buffer));
    free(host);
}

static void trusting_once(void)
{
    trust_the_pointer(1);
}

static void trusting(void)
{
    trust_the_pointer(FRAMES);
}

/* A pipeline whose plug-in cannot import its frames, and quietly copies each into a map. */
static void plug_in(void)
{
    char program[PATH_MAX];
    char path[PATH_MAX + 32];
    REQUIRE(realpath("/proc/self/exe", program));
    snprintf(path, sizeof path, "%s/libtraced-plug-in.so", dirname(program));
    void *module = dlopen(path, RTLD_NOW);
    REQUIRE(module);
    void *address = dlsym(module, "upload");
    void (*upload)(cl_command_queue, cl_mem, const void *, size_t);
    memcpy(&upload, &address, sizeof address);

    unsigned char *camera = filled(CAMERA_FRAME, 7);
    cl_mem texture = new_buffer(CL_MEM_READ_ONLY, CAMERA_FRAME, NULL);
    for (size_t frame = 0; frame < CAMERA_FRAMES; frame++)
        upload(queue, texture, camera, CAMERA_FRAME);
    CL(clReleaseMemObject(texture));
    free(camera);
    dlclose(module);
}

const scene hand_over_scenes[] = {
    {"maps", maps},
    {"host-pointer", host_pointer},
    {"reused-handles", reused_handles},
    {"clones-and-migrations", clones_and_migrations},
    {"trusting-once", trusting_once},
    {"trusting", trusting},
    {"plug-in", plug_in},
    {0},
};
