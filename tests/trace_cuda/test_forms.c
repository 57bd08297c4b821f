/* The calls that the stand-in driver lacks, read from CUPTI's own argument structures. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <cupti.h>

#include "tools/trace/cuda/driver.h"
#include "tools/trace/cuda/forms.h"

#define STREAM ((CUstream)0x5000)
#define POINTER(memory) ((void *)(uintptr_t)(memory))

/* Each address is the number of its kind of memory. */
trace_memory cuda_memory_at(CUdeviceptr address)
{
    return (trace_memory)address;
}

static const cuda_facts *read_call(const char *name, const void *arguments)
{
    static cuda_facts facts;
    const cuda_form *form = cuda_form_named(name);
    assert_non_null(form);
    cuda_read_call(form, arguments, &facts);
    return &facts;
}

#define READ(function, ...) read_call(#function, &(function##_params){__VA_ARGS__})

static void assert_work(const cuda_work *work, trace_action action, trace_memory memory,
                        uint64_t bytes, bool blocks)
{
    assert_int_equal(work->action, action);
    assert_int_equal(work->memory, memory);
    assert_int_equal(work->bytes, bytes);
    assert_int_equal(work->blocks, blocks);
}

static void arrays_and_peers_are_the_device(void **state)
{
    (void)state;
    assert_work(READ(cuMemcpyHtoA_v2_ptds, NULL, 3, POINTER(TRACE_PINNED), 10)->works,
                TRACE_COPY_TO_DEVICE, TRACE_PINNED, 10, true);
    const cuda_facts *facts =
        READ(cuMemcpyAtoHAsync_v2_ptsz, POINTER(TRACE_PINNED), NULL, 3, 11, STREAM);
    assert_work(facts->works, TRACE_COPY_TO_HOST, TRACE_PINNED, 11, false);
    assert_ptr_equal(facts->stream, STREAM);
    assert_work(READ(cuMemcpyAtoA_v2, NULL, 3, NULL, 4, 12)->works, TRACE_COPY_ON_DEVICE,
                TRACE_DEVICE_MEMORY, 12, false);
    facts =
        READ(cuMemcpyPeerAsync, TRACE_DEVICE_MEMORY, NULL, TRACE_DEVICE_MEMORY, NULL, 13, STREAM);
    assert_work(facts->works, TRACE_COPY_ON_DEVICE, TRACE_DEVICE_MEMORY, 13, false);
    assert_ptr_equal(facts->stream, STREAM);
}

static void a_volume_counts_without_its_padding(void **state)
{
    (void)state;
    CUDA_MEMCPY3D volume = {.srcMemoryType = CU_MEMORYTYPE_ARRAY,
                            .dstMemoryType = CU_MEMORYTYPE_HOST,
                            .dstHost = POINTER(TRACE_PAGEABLE),
                            .dstPitch = 64,
                            .WidthInBytes = 3,
                            .Height = 5,
                            .Depth = 7};
    assert_work(READ(cuMemcpy3DAsync_v2, &volume, STREAM)->works, TRACE_COPY_TO_HOST,
                TRACE_PAGEABLE, 105, true);
    assert_int_equal(READ(cuMemcpy3D_v2, NULL)->work_count, 0);
}

static void the_address_decides_the_side(void **state)
{
    (void)state;
    assert_work(READ(cuMemcpyDtoD_v2, TRACE_PINNED, TRACE_DEVICE_MEMORY, 1)->works,
                TRACE_COPY_TO_HOST, TRACE_PINNED, 1, true);
    assert_work(READ(cuMemcpyHtoD_v2, TRACE_DEVICE_MEMORY, POINTER(TRACE_DEVICE_MEMORY), 2)->works,
                TRACE_COPY_ON_DEVICE, TRACE_DEVICE_MEMORY, 2, false);
    assert_work(READ(cuMemcpyHtoD_v2, TRACE_DEVICE_MEMORY, POINTER(TRACE_MANAGED), 3)->works,
                TRACE_COPY_TO_DEVICE, TRACE_MANAGED, 3, true);
    assert_work(READ(cuMemcpy_ptds, TRACE_MANAGED, TRACE_PAGEABLE, 4)->works, TRACE_COPY_TO_DEVICE,
                TRACE_PAGEABLE, 4, true);
}

static void a_batch_is_summed_by_kind(void **state)
{
    (void)state;
#if CUDA_VERSION >= 13000
    CUdeviceptr to[] = {TRACE_DEVICE_MEMORY, TRACE_PINNED, TRACE_DEVICE_MEMORY};
    CUdeviceptr from[] = {TRACE_PINNED, TRACE_DEVICE_MEMORY, TRACE_PINNED};
    size_t sizes[] = {1, 20, 300};
    const cuda_facts *facts = READ(cuMemcpyBatchAsync_v2, to, from, sizes, 3, .hStream = STREAM);
    assert_int_equal(facts->work_count, 2);
    assert_work(&facts->works[0], TRACE_COPY_TO_DEVICE, TRACE_PINNED, 301, false);
    assert_work(&facts->works[1], TRACE_COPY_TO_HOST, TRACE_PINNED, 20, false);
    assert_ptr_equal(facts->stream, STREAM);

    CUDA_MEMCPY3D_BATCH_OP copy = {
        .src = {CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr.ptr = TRACE_PINNED},
        .dst = {CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr.ptr = TRACE_DEVICE_MEMORY},
        .extent = {3, 5, 7}};
    assert_work(READ(cuMemcpy3DBatchAsync_ptsz, 1, &copy, .hStream = STREAM)->works,
                TRACE_COPY_TO_DEVICE, TRACE_PINNED, 105, false);
    copy.dst.type = CU_MEMCPY_OPERAND_TYPE_ARRAY;
    assert_true(READ(cuMemcpy3DBatchAsync_v2, 1, &copy, .hStream = STREAM)->hides_copies);
#else
    skip();
#endif
}

static void an_unknown_copy_is_left_to_the_records(void **state)
{
    (void)state;
    assert_true(read_call("cuMemcpyHtoD", NULL)->hides_copies);
    assert_true(read_call("cuMemcpyHtoD_v3_ptds", NULL)->hides_copies);
    assert_null(cuda_form_named("cuMemAllocAsync"));
    assert_null(cuda_form_named("cuMemAllocFromPoolAsync_ptsz"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_and_peers_are_the_device),
        cmocka_unit_test(a_volume_counts_without_its_padding),
        cmocka_unit_test(the_address_decides_the_side),
        cmocka_unit_test(a_batch_is_summed_by_kind),
        cmocka_unit_test(an_unknown_copy_is_left_to_the_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
