/* dma-buf imports, on the kernel's stand-in. Its mappings are stale until they are synced. */
#include <dirent.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/arm_import/fixture.h"
#include "tests/standin/kernel/standin_kernel.h"

#define DMA_BUF CL_IMPORT_TYPE_ARM, CL_IMPORT_TYPE_DMA_BUF_ARM
#define CONSISTENCY CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM

typedef struct slot {
    int fd;
    cl_uint *ram; /* as a camera or an encoder sees it */
    cl_mem buffer;
} slot;

static slot new_slot(unsigned quirks)
{
    slot made = {.fd = standin_dma_buf(BYTES, quirks)};
    made.ram = standin_device_view(made.fd);
    assert_true(made.fd >= 0 && made.ram != MAP_FAILED);
    return made;
}

static slot imported(unsigned quirks, cl_mem_flags flags,
                     const cl_import_properties_arm *properties)
{
    slot made = new_slot(quirks);
    cl_int code = 1;
    made.buffer = import(context, flags, properties, &made.fd, BYTES, &code);
    SUCCEEDS(code);
    return made;
}

static slot plain_import(cl_mem_flags flags)
{
    return imported(STANDIN_STALE_CACHES, flags, PROPERTIES(DMA_BUF));
}

static void free_slot(slot memory)
{
    if (memory.buffer)
        SUCCEEDS(cl.clReleaseMemObject(memory.buffer));
    munmap(memory.ram, BYTES);
    SUCCEEDS(close(memory.fd));
}

TEST(dma_bufs_carry_frames_between_devices)
{
    slot camera = plain_import(CL_MEM_READ_ONLY);
    slot encoder = plain_import(CL_MEM_WRITE_ONLY);
    for (cl_uint round = 0; round < ROUNDS; round++) {
        fill(camera.ram, WORDS, round * 100);
        wait_and_release(add_one(queue, camera.buffer, encoder.buffer, WORDS, NULL));
        assert_true(holds(encoder.ram, WORDS, round * 100 + 1));
    }
    free_slot(camera);
    free_slot(encoder);
}

TEST(the_consistency_key_spares_the_program_its_syncs)
{
    /* The stand-in drivers take the key, or refuse it, but do no upkeep. */
    unsigned quirks = imports_are("native") ? 0 : STANDIN_STALE_CACHES;
    slot both = imported(quirks, 0, PROPERTIES(CONSISTENCY, CL_TRUE, DMA_BUF));
    cl_uint *words = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, both.fd, 0);
    for (cl_uint round = 0; round < ROUNDS; round++) {
        fill(words, WORDS, round * 100);
        cl.clReleaseEvent(add_one(queue, both.buffer, both.buffer, WORDS, NULL));
        wait_and_release(add_one(queue, both.buffer, both.buffer, WORDS, NULL));
        assert_true(holds(words, WORDS, round * 100 + 2));
    }
    munmap(words, BYTES);
    free_slot(both);
}

TEST(without_that_key_the_programs_own_syncs_serve)
{
    slot both = imported(STANDIN_STALE_CACHES, 0, PROPERTIES(DMA_BUF, CONSISTENCY, CL_FALSE));
    cl_uint *words = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, both.fd, 0);
    struct dma_buf_sync start = {DMA_BUF_SYNC_START | DMA_BUF_SYNC_RW};
    struct dma_buf_sync end = {DMA_BUF_SYNC_END | DMA_BUF_SYNC_RW};
    for (cl_uint round = 0; round < ROUNDS; round++) {
        SUCCEEDS(ioctl(both.fd, DMA_BUF_IOCTL_SYNC, &start));
        assert_true(!round || holds(words, WORDS, round * 100 - 99));
        fill(words, WORDS, round * 100);
        SUCCEEDS(ioctl(both.fd, DMA_BUF_IOCTL_SYNC, &end));
        wait_and_release(add_one(queue, both.buffer, both.buffer, WORDS, NULL));
    }
    munmap(words, BYTES);
    free_slot(both);
}

TEST(a_read_only_dma_buf_overrides_the_flags)
{
    slot camera = imported(STANDIN_READ_ONLY, CL_MEM_READ_WRITE, PROPERTIES(DMA_BUF));
    slot encoder = plain_import(0);
    cl_mem_flags flags;
    SUCCEEDS(cl.clGetMemObjectInfo(camera.buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
    assert_int_equal(flags, CL_MEM_READ_ONLY);
    fill(camera.ram, WORDS, 7);
    wait_and_release(add_one(queue, camera.buffer, encoder.buffer, WORDS, NULL));
    assert_true(holds(encoder.ram, WORDS, 8));
    free_slot(camera);
    free_slot(encoder);
}

TEST(a_plane_of_a_dma_buf_outlives_its_import_and_descriptor)
{
    skip_on("pocl-remote"); /* its kernels lose the offset of any sub-buffer */
    slot decoder = new_slot(STANDIN_STALE_CACHES);
    int fd = dup(decoder.fd);
    cl_mem most = import(context, 0, PROPERTIES(DMA_BUF), &fd, BYTES / 2, NULL);
    SUCCEEDS(close(fd));
    cl_mem plane = cl.clCreateSubBuffer(most, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                        &(cl_buffer_region){BYTES / 4, BYTES / 4}, NULL);
    SUCCEEDS(cl.clReleaseMemObject(most));
    fill(decoder.ram, WORDS, 0);
    wait_and_release(add_one(queue, plane, plane, WORDS / 4, NULL));
    assert_true(holds(decoder.ram, WORDS / 4, 0));
    assert_true(holds(decoder.ram + WORDS / 4, WORDS / 4, WORDS / 4 + 1));
    assert_true(holds(decoder.ram + WORDS / 2, WORDS / 2, WORDS / 2));
    SUCCEEDS(cl.clReleaseMemObject(plane));
    free_slot(decoder);
}

TEST(two_queues_read_one_dma_buf_at_once)
{
    cl_command_queue other = cl.clCreateCommandQueue(context, device, 0, NULL);
    slot camera = plain_import(CL_MEM_READ_ONLY);
    slot results[] = {plain_import(0), plain_import(0)};
    for (cl_uint round = 0; round < ROUNDS; round++) {
        fill(camera.ram, WORDS, round * 100);
        cl_event first = add_one(other, camera.buffer, results[0].buffer, WORDS, NULL);
        SUCCEEDS(cl.clFlush(other));
        wait_and_release(add_one(queue, camera.buffer, results[1].buffer, WORDS, NULL));
        wait_and_release(first);
        for (size_t i = 0; i < COUNT(results); i++)
            assert_true(holds(results[i].ram, WORDS, round * 100 + 1));
    }
    free_slot(camera);
    free_slot(results[0]);
    free_slot(results[1]);
    SUCCEEDS(cl.clReleaseCommandQueue(other));
}

static size_t descriptors_of(ino_t inode)
{
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    assert_non_null(folder);
    struct stat file;
    for (const struct dirent *each; (each = readdir(folder));)
        count += fstatat(dirfd(folder), each->d_name, &file, 0) == 0 && file.st_ino == inode;
    closedir(folder);
    return count;
}

TEST(the_program_keeps_its_descriptor_and_gets_no_more)
{
    slot camera = new_slot(0);
    struct stat file;
    SUCCEEDS(fstat(camera.fd, &file));
    for (int round = 0; round < ROUNDS; round++)
        SUCCEEDS(outcome(0, PROPERTIES(DMA_BUF), &camera.fd, BYTES));
    assert_int_equal(descriptors_of(file.st_ino), 1);
    free_slot(camera);
}

TEST(bad_dma_buf_imports_get_their_codes)
{
    slot camera = new_slot(0);
    const cl_import_properties_arm *type = PROPERTIES(DMA_BUF);
    assert_int_equal(outcome(0, type, NULL, BYTES), CL_INVALID_VALUE);
    assert_int_equal(outcome(CL_MEM_COPY_HOST_PTR, type, &camera.fd, BYTES), CL_INVALID_VALUE);
    const size_t sizes[] = {0, BYTES + 1, SIZE_MAX};
    for (size_t i = 0; i < COUNT(sizes); i++)
        assert_int_equal(outcome(0, type, &camera.fd, sizes[i]), CL_INVALID_BUFFER_SIZE);

    const cl_import_properties_arm *bad[] = {
        PROPERTIES(DMA_BUF, 0x1234, 1),
        PROPERTIES(DMA_BUF, DMA_BUF),
        PROPERTIES(DMA_BUF, CL_IMPORT_ANDROID_HARDWARE_BUFFER_PLANE_INDEX_ARM, 0),
        PROPERTIES(DMA_BUF, CL_IMPORT_TYPE_PROTECTED_ARM, CL_TRUE),
    };
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_int_equal(outcome(0, bad[i], &camera.fd, BYTES), CL_INVALID_PROPERTY);
    assert_int_equal(outcome(CL_MEM_HOST_READ_ONLY, bad[COUNT(bad) - 1], &camera.fd, BYTES),
                     CL_INVALID_OPERATION);

    int others[] = {-1, memfd_create("no dma-buf", MFD_CLOEXEC)};
    SUCCEEDS(ftruncate(others[1], BYTES));
    for (size_t i = 0; i < COUNT(others); i++)
        assert_int_equal(outcome(0, type, &others[i], BYTES), CL_INVALID_VALUE);
    SUCCEEDS(close(others[1]));
    free_slot(camera);
}

/* NVIDIA's driver answers the query, but with other kinds of handle. */
static bool lists_dma_buf_handles(void)
{
    cl_uint types[8] = {0};
    cl.clGetDeviceInfo(device, CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR, sizeof types,
                       types, NULL);
    for (size_t i = 0; i < COUNT(types); i++) {
        if (types[i] == CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR)
            return true;
    }
    return false;
}

TEST(an_unmappable_dma_buf_needs_an_import_of_the_drivers)
{
    bool is_imported = imports_are("native") || lists_dma_buf_handles();
    slot camera = new_slot(STANDIN_UNMAPPABLE);
    assert_int_equal(outcome(0, PROPERTIES(DMA_BUF), &camera.fd, BYTES),
                     is_imported ? CL_SUCCESS : CL_INVALID_OPERATION);
    free_slot(camera);
}

int test_dma_bufs(void)
{
    const struct CMUnitTest dma_bufs[] = {
        cmocka_unit_test(dma_bufs_carry_frames_between_devices),
        cmocka_unit_test(the_consistency_key_spares_the_program_its_syncs),
        cmocka_unit_test(without_that_key_the_programs_own_syncs_serve),
        cmocka_unit_test(a_read_only_dma_buf_overrides_the_flags),
        cmocka_unit_test(a_plane_of_a_dma_buf_outlives_its_import_and_descriptor),
        cmocka_unit_test(two_queues_read_one_dma_buf_at_once),
        cmocka_unit_test(the_program_keeps_its_descriptor_and_gets_no_more),
        cmocka_unit_test(bad_dma_buf_imports_get_their_codes),
        cmocka_unit_test(an_unmappable_dma_buf_needs_an_import_of_the_drivers),
    };
    standin_kernel_offer("system");
    return cmocka_run_group_tests(dma_bufs, NULL, NULL);
}
