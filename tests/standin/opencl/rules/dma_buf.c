/* Arm's import of dma-bufs, and external memory, on the kernel's stand-in. */
#include "rig.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/standin/kernel/standin_kernel.h"

#define SIZE ((size_t)65536) /* the largest page */
#define LOOK_UP(name)                                                                              \
    ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(rig.platform, #name))
#define HAND_OVER(name, buffer) OK(LOOK_UP(name)(rig.queue, 1, &(buffer), 0, NULL, NULL))

static int new_dma_buf(void)
{
    standin_kernel_offer("");
    return standin_dma_buf(SIZE, 0);
}

static void arms_import_has_the_key_and_transfers_only_in_later_versions(void **state)
{
    (void)state;
    const cl_import_properties_arm type[] = {CL_IMPORT_TYPE_ARM, CL_IMPORT_TYPE_DMA_BUF_ARM, 0};
    const cl_import_properties_arm keyed[] = {
        type[0], type[1], CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM, CL_FALSE, 0};
    bool is_old = model_among("mali-unlisted ");
    int fd = new_dma_buf();
    cl_int error = 1;
    cl_mem buffer = LOOK_UP(clImportMemoryARM)(rig.context, 0, keyed, &fd, SIZE, &error);
    assert_int_equal(error, is_old ? CL_INVALID_PROPERTY : CL_SUCCESS);
    if (is_old)
        buffer = LOOK_UP(clImportMemoryARM)(rig.context, 0, type, &fd, SIZE, NULL);
    char byte;
    assert_int_equal(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, 1, &byte, 0, NULL, NULL),
                     is_old ? CL_INVALID_OPERATION : CL_SUCCESS);
    OK(clReleaseMemObject(buffer));
    OK(close(fd));
}

static cl_mem import_external(int fd, size_t size)
{
    const cl_mem_properties handle[] = {CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR,
                                        (cl_mem_properties)fd, 0};
    return clCreateBufferWithProperties(rig.context, handle, 0, size, NULL, NULL);
}

static void external_memory_takes_the_descriptor_on_success_alone(void **state)
{
    (void)state;
    int fd = new_dma_buf();
    assert_null(import_external(fd, SIZE + 1));
    OK(clReleaseMemObject(import_external(fd, SIZE)));
    assert_int_equal(fcntl(fd, F_GETFD), -1);

    fd = new_dma_buf();
    cl_mem buffer = import_external(fd, SIZE);
    OK(close(fd));
    OK(clReleaseMemObject(buffer));
    expect_violation("had taken it over");
}

static void external_memory_is_current_only_from_acquire_to_release(void **state)
{
    (void)state;
    int fd = new_dma_buf();
    unsigned char *ram = standin_device_view(fd);
    cl_mem buffer = keep(import_external(fd, SMALL));
    ram[0] = 7;
    assert_int_not_equal(first_device_byte(buffer), 7);
    expect_violation("not acquired");

    HAND_OVER(clEnqueueAcquireExternalMemObjectsKHR, buffer);
    run(rig.copy_plus_one, buffer, buffer);
    assert_int_equal(ram[0], 7);
    HAND_OVER(clEnqueueReleaseExternalMemObjectsKHR, buffer);
    OK(clFinish(rig.queue));
    assert_int_equal(ram[0], 8);
    munmap(ram, SIZE);
}

const struct rule dma_buf_rules[] = {
    RULE(arms_import_has_the_key_and_transfers_only_in_later_versions,
         "mali-unlisted mali-g610 mali-no-loader "),
    RULE(external_memory_takes_the_descriptor_on_success_alone, "intel "),
    RULE(external_memory_is_current_only_from_acquire_to_release, "intel "),
    {.models = NULL},
};
