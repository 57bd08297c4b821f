/* Strings, look-ups, flags, properties and error codes. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/arm_import/fixture.h"

static cl_int ask(bool of_device, cl_uint name, size_t room, void *value, size_t *size)
{
    return of_device ? cl.clGetDeviceInfo(device, name, room, value, size)
                     : cl.clGetPlatformInfo(platform, name, room, value, size);
}

static void check_names(const char *const *names, size_t count)
{
    int base = 0;
    int host = 0;
    int dma_buf = 0;
    int related = 0;
    for (size_t i = 0; i < count; i++) {
        base += strcmp(names[i], "cl_arm_import_memory") == 0;
        host += strcmp(names[i], "cl_arm_import_memory_host") == 0;
        dma_buf += strcmp(names[i], "cl_arm_import_memory_dma_buf") == 0;
        related += strstr(names[i], "cl_arm_import") != NULL;
    }
    assert_int_equal(base, 1);
    assert_int_equal(host, 1);
    assert_int_equal(dma_buf, 1);
    assert_int_equal(related, 3);
}

static void strings_list_each_import_once(void **state)
{
    (void)state;
    for (int of_device = 0; of_device < 2; of_device++) {
        cl_uint name = of_device ? CL_DEVICE_EXTENSIONS : CL_PLATFORM_EXTENSIONS;
        size_t size;
        SUCCEEDS(ask(of_device, name, 0, NULL, &size));
        char *text = malloc(size);
        assert_int_equal(ask(of_device, name, size - 1, text, NULL), CL_INVALID_VALUE);
        SUCCEEDS(ask(of_device, name, size, text, NULL));
        assert_int_equal(strlen(text) + 1, size);
        const char *names[256];
        size_t count = 0;
        for (char *word = strtok(text, " "); word && count < COUNT(names); word = strtok(NULL, " "))
            names[count++] = word;
        check_names(names, count);
        assert_true(count > 3);
        free(text);
    }
}

static void versions_say_whether_transfers_are_banned(void **state)
{
    (void)state;
    for (int of_device = 0; of_device < 2; of_device++) {
        cl_name_version items[256];
        const char *names[COUNT(items)];
        size_t size;
        if (ask(of_device,
                of_device ? CL_DEVICE_EXTENSIONS_WITH_VERSION : CL_PLATFORM_EXTENSIONS_WITH_VERSION,
                sizeof items, items, &size) == CL_INVALID_VALUE)
            skip(); /* before OpenCL 3.0 */
        for (size_t i = 0; i < size / sizeof *items; i++) {
            names[i] = items[i].name;
            if (of_device && strcmp(names[i], "cl_arm_import_memory") == 0)
                assert_int_equal(items[i].version, CL_MAKE_VERSION(1, imports_are("native"), 0));
        }
        check_names(names, size / sizeof *items);
    }
}

static void every_look_up_finds_it(void **state)
{
    (void)state;
    assert_ptr_equal(cl.clGetExtensionFunctionAddress("clImportMemoryARM"), import);
    assert_ptr_equal(dlsym(library, "clImportMemoryARM"), import);
    assert_null(dlsym(library, "clImportMemoryARMv9"));
}

static void flags_are_checked_and_kept(void **state)
{
    (void)state;
    const cl_mem_flags good[] = {0, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY,
                                 CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS,
                                 CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR};
    for (size_t i = 0; i < COUNT(good); i++) {
        frame memory = new_frame(good[i]);
        cl_mem_flags flags;
        size_t size;
        SUCCEEDS(cl.clGetMemObjectInfo(memory.buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
        SUCCEEDS(cl.clGetMemObjectInfo(memory.buffer, CL_MEM_SIZE, sizeof size, &size, NULL));
        assert_int_equal(flags, good[i] ? good[i] & ~(cl_mem_flags)CL_MEM_USE_HOST_PTR
                                        : CL_MEM_READ_WRITE);
        assert_int_equal(size, BYTES);
        free_frame(memory);
    }
    const cl_mem_flags bad[] = {CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, CL_MEM_ALLOC_HOST_PTR,
                                CL_MEM_COPY_HOST_PTR, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
                                (cl_mem_flags)1 << 40};
    cl_uint *pages = new_pages();
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_int_equal(outcome(bad[i], NULL, pages, BYTES), CL_INVALID_VALUE);
    munmap(pages, BYTES);
}

static void properties_are_checked(void **state)
{
    (void)state;
    cl_uint *pages = new_pages();
    SUCCEEDS(outcome(0, PROPERTIES(0), pages, BYTES));
    SUCCEEDS(outcome(0, PROPERTIES(CL_IMPORT_TYPE_ARM, CL_IMPORT_TYPE_HOST_ARM), pages, BYTES));
    const cl_import_properties_arm *bad[] = {
        PROPERTIES(0x1234, 1),
        PROPERTIES(CL_IMPORT_TYPE_ARM, 0x1234),
        PROPERTIES(CL_IMPORT_TYPE_ARM, CL_IMPORT_TYPE_ANDROID_HARDWARE_BUFFER_ARM),
        PROPERTIES(CL_IMPORT_TYPE_ARM, CL_IMPORT_TYPE_HOST_ARM, CL_IMPORT_TYPE_ARM,
                   CL_IMPORT_TYPE_HOST_ARM),
        PROPERTIES(CL_IMPORT_TYPE_PROTECTED_ARM, CL_TRUE),
        PROPERTIES(CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM, CL_TRUE),
        PROPERTIES(CL_IMPORT_ANDROID_HARDWARE_BUFFER_PLANE_INDEX_ARM, 0),
    };
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_int_equal(outcome(0, bad[i], pages, BYTES), CL_INVALID_PROPERTY);
    munmap(pages, BYTES);
}

static void context_and_memory_are_checked(void **state)
{
    (void)state;
    cl_uint *pages = new_pages();
    cl_int code;
    assert_null(import(NULL, 0, NULL, pages, BYTES, &code));
    assert_int_equal(code, CL_INVALID_CONTEXT);
    assert_null(import(context, 0, NULL, NULL, BYTES, NULL));
    assert_int_equal(outcome(0, NULL, NULL, BYTES), CL_INVALID_VALUE);
    assert_int_equal(outcome(0, NULL, pages, 0), CL_INVALID_BUFFER_SIZE);
    assert_int_equal(outcome(0, NULL, pages, SIZE_MAX), CL_INVALID_BUFFER_SIZE);
    assert_int_equal(outcome(0, NULL, pages, SIZE_MAX - 1), CL_INVALID_OPERATION);
    SUCCEEDS(mprotect(pages + WORDS / 2, BYTES / 2, PROT_READ));
    assert_int_equal(outcome(0, NULL, pages, BYTES), CL_INVALID_OPERATION);
    munmap(pages + WORDS / 2, BYTES / 2);
    assert_int_equal(outcome(CL_MEM_READ_ONLY, NULL, pages, BYTES), CL_INVALID_OPERATION);
    munmap(pages, BYTES / 2);
}

static void check_bans(cl_mem banned, cl_mem plain)
{
    const size_t zero[3] = {0};
    const size_t one[3] = {4, 1, 1};
    cl_uint word[4] = {0};
    cl_int map_codes[2] = {0};
    assert_null(cl.clEnqueueMapBuffer(queue, banned, true, CL_MAP_READ, 0, 4, 0, NULL, NULL,
                                      &map_codes[0]));
    assert_null(cl.clEnqueueMapImage(queue, banned, true, CL_MAP_READ, zero, one, NULL, NULL, 0,
                                     NULL, NULL, &map_codes[1]));
#define NO_EVENTS 0, NULL, NULL
    const cl_int codes[] = {
        map_codes[0],
        map_codes[1],
        cl.clEnqueueUnmapMemObject(queue, banned, word, NO_EVENTS),
        cl.clEnqueueReadBuffer(queue, banned, true, 0, 4, word, NO_EVENTS),
        cl.clEnqueueWriteBuffer(queue, banned, true, 0, 4, word, NO_EVENTS),
        cl.clEnqueueReadBufferRect(queue, banned, true, zero, zero, one, 0, 0, 0, 0, word,
                                   NO_EVENTS),
        cl.clEnqueueWriteBufferRect(queue, banned, true, zero, zero, one, 0, 0, 0, 0, word,
                                    NO_EVENTS),
        cl.clEnqueueReadImage(queue, banned, true, zero, one, 0, 0, word, NO_EVENTS),
        cl.clEnqueueWriteImage(queue, banned, true, zero, one, 0, 0, word, NO_EVENTS),
        cl.clEnqueueCopyBuffer(queue, banned, plain, 0, 0, 4, NO_EVENTS),
        cl.clEnqueueCopyBuffer(queue, plain, banned, 0, 0, 4, NO_EVENTS),
        cl.clEnqueueCopyBufferRect(queue, plain, banned, zero, zero, one, 0, 0, 0, 0, NO_EVENTS),
        cl.clEnqueueCopyImage(queue, plain, banned, zero, zero, one, NO_EVENTS),
        cl.clEnqueueCopyBufferToImage(queue, banned, plain, 0, zero, one, NO_EVENTS),
        cl.clEnqueueCopyImageToBuffer(queue, plain, banned, zero, one, 0, NO_EVENTS),
        cl.clEnqueueFillBuffer(queue, banned, word, 4, 0, 4, NO_EVENTS),
        cl.clEnqueueFillImage(queue, banned, word, zero, one, NO_EVENTS),
    };
    for (size_t i = 0; i < COUNT(codes); i++)
        assert_int_equal(codes[i], CL_INVALID_OPERATION);
    SUCCEEDS(cl.clEnqueueWriteBuffer(queue, plain, true, 0, 4, word, NO_EVENTS));
}

static void transfers_are_banned_until_the_last_release(void **state)
{
    (void)state;
    if (imports_are("native"))
        skip();
    frame memory = new_frame(0);
    cl_mem part = cl.clCreateSubBuffer(memory.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                       &(cl_buffer_region){0, 64}, NULL);
    cl_mem plain = cl.clCreateBuffer(context, 0, 64, NULL, NULL);
    SUCCEEDS(cl.clRetainMemObject(memory.buffer));
    SUCCEEDS(cl.clReleaseMemObject(memory.buffer));
    check_bans(memory.buffer, plain);
    check_bans(part, plain);
    SUCCEEDS(cl.clReleaseMemObject(part));
    SUCCEEDS(cl.clReleaseMemObject(plain));
    free_frame(memory);

    /* It is likely to get the address of one of those. */
    plain = cl.clCreateBuffer(context, 0, 64, NULL, NULL);
    SUCCEEDS(cl.clEnqueueWriteBuffer(queue, plain, true, 0, 4, &(cl_uint){0}, NO_EVENTS));
    SUCCEEDS(cl.clReleaseMemObject(plain));
}

int test_interface(void)
{
    const struct CMUnitTest interface[] = {
        cmocka_unit_test(strings_list_each_import_once),
        cmocka_unit_test(versions_say_whether_transfers_are_banned),
        cmocka_unit_test(every_look_up_finds_it),
        cmocka_unit_test(flags_are_checked_and_kept),
        cmocka_unit_test(properties_are_checked),
        cmocka_unit_test(context_and_memory_are_checked),
        cmocka_unit_test(transfers_are_banned_until_the_last_release),
    };
    return cmocka_run_group_tests(interface, NULL, NULL);
}
