/* What the recorder says about the program's own memory. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "tools/trace/record/recorder.h"

#define LARGE ((size_t)64 << 20)

static void alignments_are_capped(void **state)
{
    (void)state;
    trace_kind kind;
    trace_describe_range(&kind, (void *)0x10010, 3 << 20);
    assert_int_equal(kind.address_alignment, 16);
    assert_int_equal(kind.size_alignment, TRACE_MAX_ALIGNMENT);
}

static void the_heap_is_untouched_until_most_is_written(void **state)
{
    (void)state;
    char *block = malloc(LARGE);
    assert_non_null(block);
    assert_true(trace_is_untouched(block, LARGE));
    memset(block, 1, LARGE / 4);
    assert_true(trace_is_untouched(block, LARGE));
    assert_false(trace_is_untouched(block, LARGE / 4));
    memset(block, 1, LARGE / 4 * 3);
    assert_false(trace_is_untouched(block, LARGE));
    free(block);
}

static void a_few_pages_are_each_examined(void **state)
{
    (void)state;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(pages != MAP_FAILED);
    assert_false(trace_is_untouched(pages + 1, page));
    assert_false(trace_is_untouched(pages, 0));
    assert_false(trace_is_untouched(NULL, LARGE));
    pages[0] = 1;
    assert_true(trace_is_untouched(pages, 3 * page));
    assert_false(trace_is_untouched(pages, 2 * page));
    munmap(pages, 3 * page);
}

static void a_cached_file_is_untouched_until_it_is_read(void **state)
{
    (void)state;
    static char content[1 << 20];
    if (access("/proc/self/pagemap", R_OK) != 0)
        skip();
    FILE *file = tmpfile();
    assert_true(file && fwrite(content, sizeof content, 1, file) == 1 && fflush(file) == 0);
    char *mapped = mmap(NULL, sizeof content, PROT_READ, MAP_SHARED, fileno(file), 0);
    assert_true(mapped != MAP_FAILED);
    assert_true(trace_is_untouched(mapped, sizeof content));
    assert_memory_equal(mapped, content, sizeof content);
    assert_false(trace_is_untouched(mapped, sizeof content));
    munmap(mapped, sizeof content);
    assert_int_equal(fclose(file), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alignments_are_capped),
        cmocka_unit_test(the_heap_is_untouched_until_most_is_written),
        cmocka_unit_test(a_few_pages_are_each_examined),
        cmocka_unit_test(a_cached_file_is_untouched_until_it_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
