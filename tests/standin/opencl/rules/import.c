/* cl_arm_import_memory. */
#include "rig.h"

#include <sys/mman.h>
#include <unistd.h>

#define IMPORTING "mali-unlisted mali-g610 mali-no-loader "
#define LIFTED "mali-g610 mali-no-loader "

static const cl_import_properties_arm host_type[] = {CL_IMPORT_TYPE_ARM, CL_IMPORT_TYPE_HOST_ARM,
                                                     0};

static size_t page(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static cl_int try_import(cl_mem_flags flags, const cl_import_properties_arm *properties,
                         void *memory, size_t size, cl_mem *result)
{
    __typeof__(clImportMemoryARM) *function =
        clGetExtensionFunctionAddressForPlatform(rig.platform, "clImportMemoryARM");
    cl_int error = 1;
    cl_mem buffer = function(rig.context, flags, properties, memory, size, &error);
    assert_true(!buffer == (error != CL_SUCCESS));
    if (buffer)
        keep(buffer);
    if (result)
        *result = buffer;
    return error;
}

static cl_int import_error(cl_mem_flags flags, void *memory, size_t size)
{
    return try_import(flags, NULL, memory, size, NULL);
}

static cl_mem import(void *memory, size_t size)
{
    cl_mem buffer = NULL;
    OK(try_import(CL_MEM_READ_WRITE, host_type, memory, size, &buffer));
    return buffer;
}

static void the_extension_strings_are_the_models(void **state)
{
    (void)state;
    char names[512];
    OK(clGetDeviceInfo(rig.device, CL_DEVICE_EXTENSIONS, sizeof names, names, NULL));
    assert_int_equal(strstr(names, "cl_arm_import_memory") != NULL, model_among("mali "));
    assert_int_equal(strstr(names, "cl_arm_import_memory_host") != NULL, model_among(LIFTED));

    cl_name_version list[32] = {0};
    clGetDeviceInfo(rig.device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof list, list, NULL);
    cl_version version = 0;
    for (size_t i = 0; i < 32; i++)
        if (strcmp(list[i].name, "cl_arm_import_memory") == 0)
            version = list[i].version;
    assert_int_equal(version, model_among(LIFTED) ? 0x401000 : 0);
}

static void a_build_without_the_feature_fails_both_ways(void **state)
{
    (void)state;
    unsigned char *host = new_pages(SMALL);
    assert_int_equal(import_error(0, host, SMALL), -6);
    assert_int_equal(try_import(0, host_type, host, SMALL, NULL), -64);
}

static void an_import_shares_with_upkeep_once_a_flush(void **state)
{
    (void)state;
    unsigned char *host = new_pages(SMALL);
    cl_mem buffer = import(host, SMALL);
    long long flushes = rig.count("upkeep_flushes");
    long long hidden = rig.count("hidden_bytes");
    host[0] = 10;
    for (int i = 0; i < 3; i++)
        launch_on(rig.queue, rig.copy_plus_one, buffer, buffer, NULL, NULL);
    OK(clFinish(rig.queue));
    assert_int_equal(host[0], 13);
    assert_int_equal(rig.count("upkeep_flushes") - flushes, 1);

    host[0] = 20;
    for (int i = 0; i < 3; i++)
        run(rig.copy_plus_one, buffer, buffer);
    assert_int_equal(host[0], 23);
    assert_int_equal(rig.count("upkeep_flushes") - flushes, 4);
    assert_int_equal(rig.count("hidden_bytes"), hidden);
}

static void bad_imports_get_the_documented_codes(void **state)
{
    (void)state;
    const cl_import_properties_arm unknown[] = {CL_IMPORT_TYPE_ARM, 1, 0};
    unsigned char *host = new_pages(3 * page());
    assert_int_equal(import_error(0, NULL, page()), CL_INVALID_VALUE);
    assert_int_equal(import_error(CL_MEM_ALLOC_HOST_PTR, host, page()), CL_INVALID_VALUE);
    assert_int_equal(import_error(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, host, page()),
                     CL_INVALID_VALUE);
    assert_int_equal(import_error(0, host, 0), CL_INVALID_BUFFER_SIZE);
    assert_int_equal(try_import(0, unknown, host, page(), NULL), CL_INVALID_PROPERTY);
    assert_int_equal(import_error(0, host + 32, 64), -6);
    assert_int_equal(import_error(0, host, 96), -6);

    assert_int_equal(mprotect(host, page(), PROT_READ), 0);
    assert_int_equal(import_error(CL_MEM_READ_WRITE, host, page()), -6);
    OK(import_error(CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, host, page()));

    /* A process has no pages at the top of the address space. */
    assert_int_equal(import_error(0, (void *)(0 - 2 * page()), page()), CL_INVALID_OPERATION);
}

static void unaligned_imports_share_no_page_and_agree_on_flags(void **state)
{
    (void)state;
    unsigned char *host = new_pages(3 * page());
    import(host + 64, 64);
    assert_int_equal(import_error(0, host + 256, 64), -6);
    assert_int_equal(import_error(CL_MEM_READ_ONLY, host + page(), 64), -6);
    OK(import_error(0, host + page(), 64));
    OK(import_error(CL_MEM_READ_ONLY, host + 2 * page(), page()));
}

static void an_import_faults_its_pages_in(void **state)
{
    (void)state;
    unsigned char *host = new_pages(2 * page());
    unsigned char resident[2];
    import(host, 2 * page());
    assert_int_equal(mincore(host, 2 * page(), resident), 0);
    assert_true(resident[0] & resident[1] & 1);
}

static void transfers_and_maps_are_banned_before_1_1(void **state)
{
    (void)state;
    cl_int expected = model_among(LIFTED) ? CL_SUCCESS : CL_INVALID_OPERATION;
    unsigned char *host = new_pages(SMALL);
    cl_mem mem = import(host, SMALL);
    cl_mem other = new_buffer(0, SMALL, NULL);
    cl_command_queue q = rig.queue;
    const size_t zero[3] = {0};
    const size_t one[3] = {1, 1, 1};
    unsigned char byte = 7;
    cl_int results[] = {
        clEnqueueReadBuffer(q, mem, CL_TRUE, 0, 1, &byte, 0, NULL, NULL),
        clEnqueueWriteBuffer(q, mem, CL_TRUE, 0, 1, &byte, 0, NULL, NULL),
        clEnqueueReadBufferRect(q, mem, CL_TRUE, zero, zero, one, 0, 0, 0, 0, &byte, 0, NULL, NULL),
        clEnqueueWriteBufferRect(q, mem, CL_TRUE, zero, zero, one, 0, 0, 0, 0, &byte, 0, NULL,
                                 NULL),
        clEnqueueCopyBuffer(q, mem, other, 0, 0, 1, 0, NULL, NULL),
        clEnqueueCopyBufferRect(q, other, mem, zero, zero, one, 0, 0, 0, 0, 0, NULL, NULL),
        clEnqueueFillBuffer(q, mem, "x", 1, 8, 1, 0, NULL, NULL),
    };
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        assert_int_equal(results[i], expected);
    cl_int error = 1;
    clEnqueueMapBuffer(q, mem, CL_TRUE, CL_MAP_READ, 0, SMALL, 0, NULL, NULL, &error);
    assert_int_equal(error, expected);
    assert_int_equal(host[8], expected ? 0 : 'x');
    assert_int_equal(clEnqueueUnmapMemObject(q, mem, host, 0, NULL, NULL), expected);
}

static void fill_while_in_flight(cl_mem busy, unsigned char *next_slot)
{
    cl_event gate = clCreateUserEvent(rig.context, NULL);
    launch_on(rig.queue, rig.copy_plus_one, busy, busy, gate, NULL);
    OK(clFlush(rig.queue));
    next_slot[0] = 9;
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clReleaseEvent(gate));
    OK(clFinish(rig.queue));
}

static void a_ring_needs_one_import_per_slot(void **state)
{
    (void)state;
    unsigned char *apart = new_pages(2 * page());
    import(apart + page(), page());
    fill_while_in_flight(import(apart, page()), apart + page());
    assert_int_equal(apart[page()], 9);
    assert_int_equal(rig.count("violations"), 0);

    unsigned char *together = new_pages(2 * page());
    cl_mem slot =
        keep(clCreateSubBuffer(import(together, 2 * page()), 0, CL_BUFFER_CREATE_TYPE_REGION,
                               &(cl_buffer_region){0, page()}, NULL));
    fill_while_in_flight(slot, together + page());
    assert_int_equal(together[0], 1);
    assert_int_equal(together[page()], 0);
    expect_violation("the CPU wrote imported memory");
}

const struct rule import_rules[] = {
    RULE(the_extension_strings_are_the_models, WORKING),
    RULE(a_build_without_the_feature_fails_both_ways, "mali-r14 "),
    RULE(an_import_shares_with_upkeep_once_a_flush, IMPORTING),
    RULE(bad_imports_get_the_documented_codes, IMPORTING),
    RULE(unaligned_imports_share_no_page_and_agree_on_flags, IMPORTING),
    RULE(an_import_faults_its_pages_in, IMPORTING),
    RULE(transfers_and_maps_are_banned_before_1_1, IMPORTING),
    RULE(a_ring_needs_one_import_per_slot, IMPORTING),
    {.models = NULL},
};
