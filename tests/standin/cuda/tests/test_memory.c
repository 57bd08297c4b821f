/* Device, pinned, registered, pageable and managed memory. */
#include "fixture.h"

#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <unistd.h>

enum {
    TWICE = 2 * BYTES
};

static void skip_unless(bool model_fits)
{
    if (!model_fits)
        skip();
}

static unsigned char *map(void *at, int protection, int fd)
{
    int flags = (at ? MAP_FIXED : 0) | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
    void *pages = mmap(at, TWICE, protection, flags, fd, 0);
    assert_ptr_not_equal(pages, MAP_FAILED);
    return pages;
}

static unsigned char *map_zeros(void *at)
{
    return map(at, PROT_READ | PROT_WRITE, -1);
}

static CUdeviceptr register_bytes(void *start, unsigned flags)
{
    CUdeviceptr address;
    OK(cuMemHostRegister(start, BYTES, CU_MEMHOSTREGISTER_DEVICEMAP | flags));
    OK(cuMemHostGetDevicePointer(&address, start, 0));
    return address;
}

static CUresult invert_now(CUdeviceptr from, CUdeviceptr to)
{
    OK(invert(from, to, gpu.streams[0]));
    return cuStreamSynchronize(gpu.streams[0]);
}

static bool uses_host_page_tables(void)
{
    return attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES);
}

static void device_memory_is_apart_and_poisoned(void **state)
{
    (void)state;
    assert_true(cpu_faults_at(gpu.device));
    assert_false(cpu_faults_at(gpu.mapped));
    assert_int_not_equal(download(gpu.device), 0);
}

static void pageable_memory_is_a_lasting_fault_without_the_attribute(void **state)
{
    (void)state;
    _Alignas(16) unsigned char plain[BYTES] = {0};
    CUresult result = invert_now((uintptr_t)plain, (uintptr_t)plain);
    bool reachable = attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
    assert_int_equal(result, reachable ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS);
    assert_int_equal(plain[0], reachable ? 0xFF : 0);
    assert_int_equal(cuStreamQuery(gpu.streams[1]), result);
}

static void a_misaligned_vector_faults(void **state)
{
    (void)state;
    assert_int_equal(invert_now(gpu.mapped + 4, gpu.device), CUDA_ERROR_MISALIGNED_ADDRESS);
}

static void write_combined_memory_has_another_address(void **state)
{
    (void)state;
    void *host;
    CUdeviceptr address;
    OK(cuMemHostAlloc(&host, BYTES, CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED));
    OK(cuMemHostGetDevicePointer(&address, host, 0));
    assert_int_not_equal(address, (uintptr_t)host);
    OK(invert_now(gpu.mapped, address));
    assert_int_equal(*(unsigned char *)host, 0xFF);
    OK(cuMemFreeHost(host));
}

static void an_upload_reads_pageable_memory_at_once_and_pinned_memory_late(void **state)
{
    (void)state;
    unsigned char plain = 1;
    hold_stream(gpu.streams[0]);
    OK(cuMemcpyHtoDAsync(gpu.device, &plain, 1, gpu.streams[0]));
    OK(cuMemcpyHtoDAsync(gpu.device + 1, gpu.pinned, 1, gpu.streams[0]));
    plain = gpu.pinned[0] = 2;
    release_stream();
    unsigned char back[2] = {0};
    OK(cuMemcpyDtoHAsync(back, gpu.device, 2, gpu.streams[0]));
    assert_memory_equal(back, "\1\2", 2);
}

static void a_rectangle_is_checked_and_leaves_its_gaps(void **state)
{
    (void)state;
    OK(cuMemsetD8(gpu.device, 7, BYTES));
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = gpu.device,
                          .srcPitch = 2,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = gpu.pinned,
                          .dstPitch = 3,
                          .WidthInBytes = 2,
                          .Height = 2};
    OK(cuMemcpy2D(&copy));
    assert_memory_equal(gpu.pinned, "\7\7\0\7\7\0", 6);
    copy.srcPitch = 1;
    assert_int_equal(cuMemcpy2D(&copy), CUDA_ERROR_INVALID_VALUE);
    copy.srcPitch = BYTES - 1;
    assert_int_equal(cuMemcpy2D(&copy), CUDA_ERROR_INVALID_VALUE);
}

static void freeing_waits_for_work_in_flight(void **state)
{
    (void)state;
    CUdeviceptr temporary;
    OK(cuMemAlloc(&temporary, BYTES));
    OK(cuMemsetD8Async(temporary, 0x0F, BYTES, gpu.streams[0]));
    OK(invert(temporary, gpu.mapped, gpu.streams[0]));
    OK(cuMemFree(temporary));
    assert_int_equal(gpu.pinned[0], 0xF0);
}

static void registrations_go_by_bytes(void **state)
{
    (void)state;
    _Alignas(16) unsigned char plain[TWICE] = {0};
    if (!attribute(CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED)) {
        assert_int_equal(cuMemHostRegister(plain, BYTES, 0), CUDA_ERROR_NOT_SUPPORTED);
        return;
    }
    CUdeviceptr first = register_bytes(plain, 0);
    assert_int_equal(first == (uintptr_t)plain,
                     attribute(CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM));
    assert_int_equal(cuMemHostRegister(plain + BYTES - 1, 2, 0),
                     CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    assert_int_equal(cuMemcpyHtoD(gpu.device, plain + BYTES - 1, 2), CUDA_ERROR_INVALID_VALUE);
    CUdeviceptr second = register_bytes(plain + BYTES, 0);
    OK(invert_now(first, second));
    OK(cuMemHostUnregister(plain));
    OK(invert_now(second, gpu.mapped));
    OK(cuMemHostUnregister(plain + BYTES));
    assert_int_equal(plain[BYTES], 0xFF);
    assert_int_equal(cuMemHostUnregister(plain), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
}

static void read_only_pages_need_the_flag(void **state)
{
    (void)state;
    skip_unless(attribute(CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED) && !uses_host_page_tables());
    unsigned char *pages = map(NULL, PROT_READ, -1);
    assert_int_equal(cuMemHostRegister(pages, BYTES, 0), CUDA_ERROR_INVALID_VALUE);
    if (attribute(CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED)) {
        CUdeviceptr address = register_bytes(pages, CU_MEMHOSTREGISTER_READ_ONLY);
        OK(invert_now(address, gpu.mapped));
        assert_int_equal(invert_now(gpu.mapped, address), CUDA_ERROR_ILLEGAL_ADDRESS);
    } else {
        assert_int_equal(cuMemHostRegister(pages, BYTES, CU_MEMHOSTREGISTER_READ_ONLY),
                         CUDA_ERROR_NOT_SUPPORTED);
    }
    munmap(pages, TWICE);
}

static void unmapped_pages_cannot_be_registered(void **state)
{
    (void)state;
    skip_unless(attribute(CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED));
    unsigned char *pages = map_zeros(NULL);
    munmap(pages, TWICE);
    assert_int_equal(cuMemHostRegister(pages, BYTES, 0), CUDA_ERROR_INVALID_VALUE);
}

static CUresult register_file(int fd)
{
    assert_int_equal(ftruncate(fd, TWICE), 0);
    unsigned char *pages = map(NULL, PROT_READ | PROT_WRITE, fd);
    CUresult result = cuMemHostRegister(pages, BYTES, 0);
    if (result == CUDA_SUCCESS)
        OK(cuMemHostUnregister(pages));
    munmap(pages, TWICE);
    close(fd);
    return result;
}

static void a_writable_disk_file_cannot_be_pinned(void **state)
{
    (void)state;
    struct statfs folder;
    skip_unless(attribute(CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED) &&
                statfs(".", &folder) == 0 && folder.f_type != TMPFS_MAGIC);
    char name[] = "standin-cuda-XXXXXX";
    int fd = mkstemp(name);
    assert_int_equal(unlink(name), 0);
    assert_int_equal(register_file(fd),
                     uses_host_page_tables() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
    OK(register_file(memfd_create("in memory", 0)));
}

static void a_replaced_mapping_goes_stale_unless_the_gpu_shares_page_tables(void **state)
{
    (void)state;
    skip_unless(attribute(CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED));
    unsigned char *pages = map_zeros(NULL);
    CUdeviceptr address = register_bytes(pages, 0);
    memset(map_zeros(pages), 0x0F, BYTES);
    OK(invert_now(address, gpu.mapped));
    assert_int_equal(gpu.pinned[0] == 0xF0, uses_host_page_tables());
    assert_int_equal(standin_cuda_take_violations(), !uses_host_page_tables());
    OK(cuMemHostUnregister(pages));
    munmap(pages, TWICE);
}

static CUdeviceptr managed_attached(unsigned attachment, CUstream stream)
{
    CUdeviceptr address;
    OK(cuMemAllocManaged(&address, BYTES, CU_MEM_ATTACH_GLOBAL));
    OK(cuStreamAttachMemAsync(stream, address, 0, attachment));
    OK(cuStreamSynchronize(stream));
    return address;
}

static void a_busy_gpu_owns_managed_memory_without_concurrent_access(void **state)
{
    (void)state;
    bool exclusive = !attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
    const struct {
        CUdeviceptr address;
        bool owned;
    } cases[] = {
        {managed_attached(CU_MEM_ATTACH_GLOBAL, gpu.streams[1]), exclusive},
        {managed_attached(CU_MEM_ATTACH_SINGLE, gpu.streams[0]), exclusive},
        {managed_attached(CU_MEM_ATTACH_SINGLE, gpu.streams[1]), false},
        {managed_attached(CU_MEM_ATTACH_HOST, gpu.streams[0]), false},
    };
    size_t count = sizeof cases / sizeof cases[0];
    OK(invert(gpu.mapped, cases[1].address, gpu.streams[0]));
    for (size_t i = 0; i < count; i++)
        assert_int_equal(cpu_faults_at(cases[i].address), cases[i].owned);
    OK(cuStreamSynchronize(gpu.streams[0]));
    assert_int_equal(*(unsigned char *)(uintptr_t)cases[1].address, 0xFF);
    for (size_t i = 0; i < count; i++) {
        assert_false(cpu_faults_at(cases[i].address));
        OK(cuMemFree(cases[i].address));
    }
}

static void check_kernel_is_kept_out(unsigned attachment)
{
    skip_unless(!attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS));
    CUdeviceptr address = managed_attached(attachment, gpu.streams[1]);
    assert_int_equal(invert_now(address, address), CUDA_ERROR_ILLEGAL_ADDRESS);
    assert_int_equal(standin_cuda_take_violations(), 1);
}

static void a_kernel_may_not_use_the_hosts_managed_memory(void **state)
{
    (void)state;
    check_kernel_is_kept_out(CU_MEM_ATTACH_HOST);
}

static void a_kernel_may_not_use_another_streams_managed_memory(void **state)
{
    (void)state;
    check_kernel_is_kept_out(CU_MEM_ATTACH_SINGLE);
}

int run_memory_tests(void)
{
    const struct CMUnitTest memory[] = {
        GPU_TEST(device_memory_is_apart_and_poisoned),
        GPU_TEST(pageable_memory_is_a_lasting_fault_without_the_attribute),
        GPU_TEST(a_misaligned_vector_faults),
        GPU_TEST(write_combined_memory_has_another_address),
        GPU_TEST(an_upload_reads_pageable_memory_at_once_and_pinned_memory_late),
        GPU_TEST(a_rectangle_is_checked_and_leaves_its_gaps),
        GPU_TEST(freeing_waits_for_work_in_flight),
        GPU_TEST(registrations_go_by_bytes),
        GPU_TEST(read_only_pages_need_the_flag),
        GPU_TEST(unmapped_pages_cannot_be_registered),
        GPU_TEST(a_writable_disk_file_cannot_be_pinned),
        GPU_TEST(a_replaced_mapping_goes_stale_unless_the_gpu_shares_page_tables),
        GPU_TEST(a_busy_gpu_owns_managed_memory_without_concurrent_access),
        GPU_TEST(a_kernel_may_not_use_the_hosts_managed_memory),
        GPU_TEST(a_kernel_may_not_use_another_streams_managed_memory),
    };
    return cmocka_run_group_tests(memory, NULL, NULL);
}
