/* The doctor's heaps, with the kernel stand-in preloaded into it. */
#include <stdlib.h>
#include <string.h>

#include "tests/doctor/report.h"

static json_t *heap_of(const outcome *run, const char *name)
{
    return item_with(run->json, "heaps", "name", name);
}

static void each_heap_has_a_speed_or_a_reason(void **state)
{
    (void)state;
    const outcome *run = ZCBUF(1, "doctor", "--device", "opencl:99", "--json");
    assert_true(number_at(heap_of(run, "system"), "cpu_read_mb_s") > 0);
    assert_true(number_at(heap_of(run, "memfd"), "cpu_read_mb_s") > 0);
    assert_true(number_at(json_object_get(run->json, "plain_memory"), "cpu_read_mb_s") > 0);
    assert_true(json_is_false(json_object_get(heap_of(run, "private"), "usable")));
    assert_contains(text_at(heap_of(run, "private"), "reason"), "Permission denied");
    assert_contains(text_at(heap_of(run, "linux,cma"), "reason"), "out of memory");
    assert_contains(text_at(heap_of(run, "secure"), "reason"), "not timed");
    assert_contains(text_at(heap_of(run, "udmabuf"), "reason"), "CONFIG_UDMABUF");
}

static void the_screen_has_them_beside_plain_memory(void **state)
{
    (void)state;
    const outcome *run = ZCBUF(1, "doctor", "--device", "opencl:99");
    assert_contains(run->out, "system: read at ");
    assert_contains(run->out, "plain memory: read at ");
    assert_contains(run->out, "private: cannot open /dev/dma_heap/private");
    run = ZCBUF(1, "doctor", "--device", "opencl:99", "--untimed");
    assert_contains(run->out, "usable       system\n");
    assert_null(strstr(run->out, "read at"));
}

int main(void)
{
    setenv("LD_PRELOAD", built("libstandin_kernel.so"), 1);
    setenv("ZCBUF_STANDIN_HEAPS", "system private:denied linux,cma:full secure", 1);
    /* AddressSanitizer would refuse to come second. */
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_heap_has_a_speed_or_a_reason),
        cmocka_unit_test(the_screen_has_them_beside_plain_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
