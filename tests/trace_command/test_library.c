/* A program that uses zcbuf itself. Its proofs map and copy scratch memory, which must not count.
 */
#include "tests/trace_command/scratch.h"

#define FRAMES 3

static void sharing_copies_nothing(void **state)
{
    (void)state;
    const json_t *report =
        TRACE(0, "--fail-on-copy", "env", "ZCBUF_POLICY=must-share", built(SUBJECT), "frames=3")
            ->json;
    assert_int_equal(total_of(report, "to_device_bytes"), 0);
    assert_int_equal(total_of(report, "to_host_bytes"), 0);
    assert_int_equal(SITE_SUM(report, "count", .action = "kernel"), FRAMES);
    assert_true(mentions(report, "remarks", "scratch memory"));
}

static void a_mirror_counts_exactly(void **state)
{
    (void)state;
    const json_t *report =
        TRACE(1, "--fail-on-copy", "env", "ZCBUF_POLICY=must-copy", built(SUBJECT), "frames=3")
            ->json;
    assert_int_equal(total_of(report, "to_device_bytes"), FRAMES * SUBJECT_BYTES);
    assert_int_equal(total_of(report, "to_host_bytes"), FRAMES * SUBJECT_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(sharing_copies_nothing),
        TEST(a_mirror_counts_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
