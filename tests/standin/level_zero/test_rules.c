/* The stand-in must show each mistake that the other tests count on it to show. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <level_zero/ze_api.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "standin_level_zero.h"

#define OK(call) assert_int_equal(call, ZE_RESULT_SUCCESS)
#define BREAKS_A_RULE(call) ((void)(call), assert_int_equal(take_violations(), 1))

static ze_context_handle_t context;
static ze_device_handle_t device;
static ze_command_list_handle_t list;
static ze_event_pool_handle_t pool;
static ze_event_handle_t done, gate, unscoped;
static char *host, *twin;
static __typeof__(standin_level_zero_take_violations) *take_violations;

static ze_event_handle_t new_event(uint32_t index, ze_event_scope_flags_t scope)
{
    ze_event_handle_t event;
    OK(zeEventCreate(pool, &(ze_event_desc_t){.index = index, .signal = scope}, &event));
    return event;
}

static void open_context(void)
{
    uint32_t count = 1;
    ze_driver_handle_t driver;
    OK(zeInit(0));
    OK(zeDriverGet(&count, &driver));
    OK(zeDeviceGet(driver, &count, &device));
    OK(zeDriverGetExtensionFunctionAddress(driver, "standin_level_zero_take_violations",
                                           (void **)&take_violations));
    OK(zeContextCreate(driver, &(ze_context_desc_t){0}, &context));
}

static int set_up(void **state)
{
    (void)state;
    open_context();
    OK(zeCommandListCreateImmediate(context, device, &(ze_command_queue_desc_t){0}, &list));
    ze_event_pool_desc_t desc = {.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE, .count = 3};
    OK(zeEventPoolCreate(context, &desc, 0, NULL, &pool));
    done = new_event(0, ZE_EVENT_SCOPE_FLAG_HOST);
    gate = new_event(1, ZE_EVENT_SCOPE_FLAG_HOST);
    unscoped = new_event(2, 0);
    OK(zeMemAllocHost(context, &(ze_host_mem_alloc_desc_t){0}, 2, 0, (void **)&host));
    OK(zeMemAllocDevice(context, &(ze_device_mem_alloc_desc_t){0}, 1, 0, device, (void **)&twin));
    host[0] = 1;
    host[1] = 0;
    return 0;
}

static void finish(void)
{
    OK(zeCommandListAppendBarrier(list, done, 0, NULL));
    OK(zeEventHostSynchronize(done, UINT64_MAX));
    OK(zeEventHostReset(done));
}

static int tear_down(void **state)
{
    (void)state;
    finish();
    OK(zeMemFree(context, host) | zeMemFree(context, twin) | zeCommandListDestroy(list));
    OK(zeEventDestroy(done) | zeEventDestroy(gate) | zeEventDestroy(unscoped));
    BREAKS_A_RULE(zeContextDestroy(context));
    OK(zeEventPoolDestroy(pool));
    OK(zeContextDestroy(context));
    return (int)take_violations();
}

static void copy(void *to, const void *from)
{
    OK(zeCommandListAppendMemoryCopy(list, to, from, 1, NULL, 0, NULL));
}

static void work_runs_late_and_in_order_only_across_a_barrier(void **state)
{
    (void)state;
    copy(twin, &host[0]);
    copy(&host[1], twin);
    assert_int_equal(host[1], 0);
    finish();
    assert_int_equal((unsigned char)host[1], 0xA5);

    host[0] = 2;
    copy(twin, &host[0]);
    OK(zeCommandListAppendBarrier(list, NULL, 0, NULL));
    copy(&host[1], twin);
    finish();
    assert_int_equal(host[1], 2);
}

static void a_barrier_with_a_wait_list_waits_for_that_alone(void **state)
{
    (void)state;
    copy(&host[1], &host[0]);
    OK(zeCommandListAppendBarrier(list, done, 1, &gate));
    assert_int_equal(zeEventHostSynchronize(done, 1000), ZE_RESULT_NOT_READY);
    OK(zeEventHostSignal(gate));
    OK(zeEventHostSynchronize(done, UINT64_MAX));
    assert_int_equal(host[1], 0);
    OK(zeEventHostReset(done));
}

static void what_the_device_uses_must_stay(void **state)
{
    (void)state;
    OK(zeCommandListAppendMemoryCopy(list, twin, host, 1, unscoped, 1, &gate));
    OK(zeEventHostSignal(gate));
    BREAKS_A_RULE(zeEventHostReset(gate));
    BREAKS_A_RULE(zeEventDestroy(unscoped));
    BREAKS_A_RULE(zeCommandListAppendBarrier(list, unscoped, 0, NULL));
    BREAKS_A_RULE(zeMemFree(context, twin));
    BREAKS_A_RULE(zeCommandListDestroy(list));
}

static void results_need_the_hosts_scope(void **state)
{
    (void)state;
    OK(zeCommandListAppendMemoryCopy(list, host, twin, 1, unscoped, 0, NULL));
    BREAKS_A_RULE(zeEventHostSynchronize(unscoped, UINT64_MAX));
}

static ze_result_t import(void *pages, size_t size)
{
    struct {
        ze_base_desc_t base;
        void *pages;
        uint64_t size;
    } own = {{.stype = (ze_structure_type_t)0x00020037}, pages, size};
    return zeMemAllocHost(context, &(ze_host_mem_alloc_desc_t){.pNext = &own}, size, 0, &pages);
}

static void imports_are_whole_writable_pages_that_stay_and_do_not_overlap(void **state)
{
    (void)state;
    size_t page = (size_t)getpagesize();
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    char *pages = mmap(NULL, 2 * page, PROT_READ, flags, -1, 0);
    assert_int_equal(import(pages, page), ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    assert_int_equal(mprotect(pages, 2 * page, PROT_READ | PROT_WRITE), 0);
    BREAKS_A_RULE(import(pages, 100));
    OK(import(pages, 2 * page));
    BREAKS_A_RULE(import(pages + page, page));
    assert_ptr_equal(mmap(pages, page, PROT_READ, flags | MAP_FIXED, -1, 0), pages);
    copy(twin, pages);
    BREAKS_A_RULE(finish());
    OK(zeMemFree(context, pages));
    munmap(pages, 2 * page);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "leak") == 0) {
        open_context();
        return 0;
    }
#define RULE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        RULE(work_runs_late_and_in_order_only_across_a_barrier),
        RULE(a_barrier_with_a_wait_list_waits_for_that_alone),
        RULE(what_the_device_uses_must_stay),
        RULE(results_need_the_hosts_scope),
        RULE(imports_are_whole_writable_pages_that_stay_and_do_not_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
