/* Vendors' memory, SVM and USM. */
#include "tests/trace_opencl/programs/rig.h"

static void coarse_svm(void)
{
    unsigned char *host = filled(BLOCK, 7);
    unsigned char *first = clSVMAlloc(context, CL_MEM_READ_WRITE, BLOCK, 0);
    unsigned char *second = clSVMAlloc(context, CL_MEM_READ_WRITE, BLOCK, 0);
    REQUIRE(first && second);
    CL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, first, 4096, NO_EVENTS));
    memset(first, 7, 4096);
    CL(clEnqueueSVMUnmap(queue, first, NO_EVENTS));
    CL(clEnqueueSVMMemcpy(queue, CL_TRUE, first + 64, host, 1001, NO_EVENTS));
    CL(clEnqueueSVMMemcpy(queue, CL_FALSE, second, first + 8, 1002, NO_EVENTS));
    CL(clEnqueueSVMMemcpy(queue, CL_TRUE, host, second + 1, 903, NO_EVENTS));
    CL(clEnqueueSVMMemcpy(queue, CL_TRUE, host + 2048, host, 1004, NO_EVENTS));
    REQUIRE(all_are(host, BLOCK, 7));
    clSVMFree(context, first);
    clSVMFree(context, second);
    free(host);
}

static void usm(void)
{
    clHostMemAllocINTEL_fn allocate_host;
    clDeviceMemAllocINTEL_fn allocate_device;
    clSharedMemAllocINTEL_fn allocate_shared;
    clEnqueueMemcpyINTEL_fn copy;
    clMemBlockingFreeINTEL_fn release;
    LOOK_UP(allocate_host, "clHostMemAllocINTEL");
    LOOK_UP(allocate_device, "clDeviceMemAllocINTEL");
    LOOK_UP(allocate_shared, "clSharedMemAllocINTEL");
    LOOK_UP(copy, "clEnqueueMemcpyINTEL");
    LOOK_UP(release, "clMemBlockingFreeINTEL");

    unsigned char *plain = filled(BLOCK, 7);
    unsigned char *host = allocate_host(context, NULL, BLOCK, 0, NULL);
    unsigned char *own = allocate_device(context, device, NULL, BLOCK, 0, NULL);
    unsigned char *shared = allocate_shared(context, device, NULL, BLOCK, 0, NULL);
    REQUIRE(host && own && shared);
    CL(copy(queue, CL_TRUE, host, plain, 1005, NO_EVENTS));
    CL(copy(queue, CL_FALSE, own, host + 1, 1004, NO_EVENTS));
    CL(copy(queue, CL_FALSE, own + 2048, own, 1003, NO_EVENTS));
    CL(copy(queue, CL_FALSE, shared, own + 2048, 1002, NO_EVENTS));
    memset(plain, 0, BLOCK);
    CL(copy(queue, CL_TRUE, plain, shared, 1001, NO_EVENTS));
    REQUIRE(all_are(plain, 1001, 7));
    CL(release(context, host));
    CL(release(context, own));
    CL(release(context, shared));
    free(plain);
}

static void nv_host(void)
{
    const cl_bitfield on_host = 1;
    cl_mem (*create)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);
    LOOK_UP(create, "clCreateBufferNV");
    cl_mem shared = create(context, CL_MEM_READ_WRITE, on_host, BLOCK, NULL, NULL);
    cl_mem own = new_buffer(0, BLOCK, NULL);
    REQUIRE(shared);
    unsigned char *bytes = memset(map(shared, CL_MAP_WRITE, 0, BLOCK), 7, BLOCK);
    CL(clEnqueueWriteBuffer(queue, own, CL_TRUE, 0, 1001, bytes, NO_EVENTS));
    unmap(shared, bytes);
    CL(clEnqueueCopyBuffer(queue, own, shared, 0, 0, 902, NO_EVENTS));
    CL(clReleaseMemObject(shared));
    CL(clReleaseMemObject(own));
}

const scene pointer_scenes[] = {
    {"coarse-svm", coarse_svm}, {"usm", usm}, {"nv-host", nv_host}, {0}};
