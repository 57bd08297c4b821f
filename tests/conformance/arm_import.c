/* The rules of cl_arm_import_memory, on the stand-ins for Mali, which count their calls. */
#include "suite.h"

#include "tests/common/native_opencl.h"

#include <sys/wait.h>

#define IMPORT "opencl.arm_import"
#define IMPORT_CALL "clImportMemoryARM"

static void require_import(void)
{
    if (!runtime_is("standin-opencl-mali-") || runtime_is("mali-r14"))
        skip_because("this is no stand-in for a Mali that imports");
}

static zcb_device *device_without_proofs(void)
{
    return another_device(ZCB_OPTIONS(.profile = ZCB_PROFILE_NONE));
}

TEST_ONCE_ON("opencl", an_import_that_is_listed_but_fails_falls_back_with_both_codes)
{
    if (!runtime_is("mali-r14"))
        skip_because("this is no stand-in for a Mali that was built without import");
    uint8_t *memory = pages(page_size());
    zcb_buffer *buffer = WRAP(memory, .size = page_size());
    assert_string_equal(info_of(buffer).method, "opencl.mirror");
    check_reason(buffer, "CL_OUT_OF_HOST_MEMORY (-6)");
    check_reason(buffer, "CL_INVALID_PROPERTY (-64)");
    check_reason(buffer, "built without host import");
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_into(buffer, memory);

    zcb_desc *named = ZCB_DESC(.size = page_size(), .method = IMPORT);
    REFUSED(ZCB_ERR_NO_METHOD, "(-64)", zcb_wrap(rig.device, memory, named, &buffer));
    assert_int_equal(zcb_driver_error(), CL_OUT_OF_HOST_MEMORY);
}

TEST_ONCE_ON("opencl", import_serves_wrapping_and_fixed_addresses_and_nothing_else)
{
    require_import();
    bool coherent = runtime_is("mali-coherent");
    assert_string_equal(info_of(ALLOC(.size = MIB)).method,
                        coherent ? "opencl.svm_fine" : "opencl.alloc_host_ptr");
    assert_string_equal(info_of(ALLOC(.size = MIB, .flags = ZCB_FIXED_ADDRESS)).method,
                        coherent ? "opencl.svm_fine" : IMPORT);
    assert_string_equal(info_of(WRAP(pages(MIB), .size = MIB)).method, IMPORT);
    CHECK(proof_of(IMPORT).needs_upkeep);
}

TEST_ONCE_ON("opencl", the_second_form_of_import_is_tried_if_the_first_fails)
{
    require_import();
    release(WRAP(pages(page_size()), .size = page_size()));
    uint8_t *memory = pages(page_size());
    long long before = stand_in_count(IMPORT_CALL);
    CHECK(rig.native->fail_next(IMPORT_CALL, CL_OUT_OF_HOST_MEMORY));
    zcb_buffer *buffer = WRAP(memory, .size = page_size(), .method = IMPORT);
    CHECK(stand_in_count(IMPORT_CALL) == before + 2);
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_into(buffer, memory);
}

TEST_ONCE_ON("opencl", import_is_found_among_the_exports_of_a_library_with_no_loader)
{
    if (!runtime_is("mali-no-loader"))
        skip_because("only a vendor's own library exports its extensions");
    CHECK(rig.native->fail_next("clGetExtensionFunctionAddressForPlatform", CL_INVALID_VALUE));
    zcb_device *device = device_without_proofs();
    CHECK(info_of(alloc_on(device, ZCB_DESC(.size = SMALL, .method = IMPORT))).verdict ==
          ZCB_SHARED);
}

static long long banned_calls(void)
{
    static const char *const calls[] = {
        "clEnqueueMapBuffer",      "clEnqueueUnmapMemObject", "clEnqueueReadBuffer",
        "clEnqueueReadBufferRect", "clEnqueueWriteBuffer",    "clEnqueueWriteBufferRect",
        "clEnqueueCopyBuffer",     "clEnqueueCopyBufferRect", "clEnqueueFillBuffer"};
    long long sum = 0;
    for (size_t i = 0; i < COUNT(calls); i++)
        sum += stand_in_count(calls[i]);
    return sum;
}

TEST_ONCE_ON("opencl", an_import_is_never_mapped_or_copied_from_its_proof_to_its_end)
{
    require_import();
    long long before = banned_calls();
    zcb_device *device = device_without_proofs();
    uint8_t *memory = pages(page_size());
    zcb_buffer *input = alloc_on(device, ZCB_DESC(.size = page_size(), .method = IMPORT));
    zcb_buffer *output = wrap_on(device, memory, ZCB_DESC(.size = page_size(), .method = IMPORT));
    for (int frame = 0; frame < FRAMES; frame++) {
        ON_CPU(input, ZCB_OVERWRITE);
        transfer(rig.queue, input, output);
        ON_CPU(output, ZCB_READ);
    }
    release(input);
    release_into(output, memory);
    OK(zcb_collect(device, ZCB_FOREVER));
    OK(zcb_trim(device, 0));
    CHECK(banned_calls() == before);
}

TEST_ONCE_ON("opencl", a_bracket_of_many_kernels_on_imports_is_one_flush)
{
    require_import();
    zcb_use uses[] = {ZCB_USE(FILLED(.size = SMALL, .method = IMPORT), ZCB_WRITE),
                      ZCB_USE(FILLED(.size = SMALL, .method = IMPORT), ZCB_WRITE)};
    long long flushes = stand_in_count("clFlush");
    long long upkeep = stand_in_count("upkeep_flushes");
    for (int frame = 1; frame <= FRAMES; frame++) {
        OK(gpu_begin(rig.queue, uses, COUNT(uses)));
        for (size_t kernel = 0; kernel < 10; kernel++)
            gpu_work(rig.queue, &uses[kernel % 2]);
        OK(gpu_end(rig.queue, uses, COUNT(uses)));
        ON_CPU(uses[0].buffer, ZCB_WRITE);
        ON_CPU(uses[1].buffer, ZCB_READ);
        assert_int_equal(stand_in_count("clFlush") - flushes, frame);
        assert_int_equal(stand_in_count("upkeep_flushes") - upkeep, frame);
    }
}

/* It is copied, for that reason, and the driver was not asked. */
static void check_not_imported(uint8_t *data, zcb_desc *desc, const char *reason)
{
    note("%s", reason);
    long long before = stand_in_count(IMPORT_CALL);
    zcb_buffer *buffer = wrap_on(rig.device, data, desc);
    CHECK(stand_in_count(IMPORT_CALL) == before);
    assert_string_equal(info_of(buffer).method, "opencl.mirror");
    check_reason(buffer, reason);
    ON_GPU(buffer, ZCB_READ);
    release(buffer);
}

TEST_ONCE_ON("opencl", memory_that_breaks_a_rule_of_import_is_copied_and_never_widened)
{
    require_import();
    uint8_t *memory = pages(page_size());
    check_not_imported(memory, ZCB_DESC(.size = SMALL + 4, .flags = ZCB_ACCEPT_OFFSET),
                       "cache line");
    check_not_imported(memory + 4, ZCB_DESC(.size = SMALL, .flags = ZCB_ACCEPT_OFFSET),
                       "not the buffer's");
    check_not_imported(memory, ZCB_DESC(.planes = {{128, 4, 256, 0}}), "between the rows");
    CHECK(mprotect(memory, page_size(), PROT_READ) == 0);
    check_not_imported(memory, ZCB_DESC(.size = SMALL, .flags = ZCB_READ_ONLY), "whole pages");
    zcb_buffer *whole = WRAP(memory, .size = page_size(), .flags = ZCB_READ_ONLY);
    assert_string_equal(info_of(whole).method, IMPORT);
    ON_GPU(whole, ZCB_READ, .size = SMALL);
}

TEST_ONCE_ON("opencl", a_page_belongs_to_one_import_of_partial_pages_at_a_time)
{
    require_import();
    uint8_t *memory = pages(2 * page_size());
    zcb_buffer *first = WRAP(memory + SMALL, .size = SMALL, .method = IMPORT);
    zcb_buffer *next_page = WRAP(memory + page_size() + SMALL, .size = SMALL, .method = IMPORT);
    check_not_imported(memory + 3 * SMALL, ZCB_DESC(.size = SMALL), "page in common");
    transfer(rig.queue, first, next_page);
    ON_CPU(next_page, ZCB_READ);
    release(first);
    ON_GPU(WRAP(memory + 3 * SMALL, .size = SMALL, .method = IMPORT), ZCB_WRITE);
}

TEST_ONCE_ON("opencl", each_ring_slot_is_an_import_of_its_own)
{
    require_import();
    zcb_ring *ring = NULL;
    zcb_frame *frames[2];
    zcb_desc *desc = ZCB_DESC(.size = SMALL, .method = IMPORT);
    OK(zcb_ring_create(rig.device, desc, NULL, COUNT(frames), &ring));
    for (size_t i = 0; i < COUNT(frames); i++) {
        OK(zcb_ring_take(ring, ZCB_STAGE_FILL, ZCB_POLL, &frames[i]));
        model_add(frames[i]->input, NULL);
    }
    CHECK(zcb_opencl_mem(frames[0]->input) != zcb_opencl_mem(frames[1]->input));

    /* The stand-in reports a write to any part of an import that is in flight. */
    ON_CPU(frames[0]->input, ZCB_OVERWRITE);
    gate_close(rig.queue);
    ON_GPU(frames[0]->input, ZCB_WRITE);
    ON_CPU(frames[1]->input, ZCB_OVERWRITE);
    gate_open();
    for (size_t i = 0; i < COUNT(frames); i++) {
        ON_CPU(frames[i]->input, ZCB_READ);
        free(model_take(frames[i]->input));
    }
    OK(zcb_ring_destroy(ring));
}

static bool is_mapped_in_a_child(void *page)
{
    pid_t child = fork();
    if (child == 0)
        _exit(msync(page, page_size(), MS_ASYNC) == 0);
    int status = 0;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

TEST_ONCE_ON("opencl", a_fork_leaves_out_imported_pages_unless_they_are_the_callers)
{
    require_import();
    zcb_buffer *ours = FILLED(.size = SMALL, .flags = ZCB_FIXED_ADDRESS, .method = IMPORT);
    zcb_buffer *theirs = WRAP(pages(page_size()), .size = page_size(), .method = IMPORT);
    CHECK(!is_mapped_in_a_child(zcb_buffer_data(ours)));
    CHECK(is_mapped_in_a_child(zcb_buffer_data(theirs)));
    ON_GPU(ours, ZCB_READ);
}
