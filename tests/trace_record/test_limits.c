/* Made-up records, with more in them than a run may hold. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fixture.h"
#include "tools/trace/record/layout.h"

static record_file file;

/* Its slots are all alike, and have a call each. */
static void make_record(uint32_t slots)
{
    file.magic = RECORD_MAGIC;
    file.size = sizeof file;
    file.pid = 1;
    file.has_exited = true;
    file.counts = (record_counts){.text_bytes = 1, .modules = 1, .origins = 1, .slots = slots + 1};
    for (uint32_t i = 1; i <= slots; i++)
        file.slots[i] = (record_slot){.key.kind.device = TRACE_NO_DEVICE, .tally.count = 1};
}

/* The record's first bytes, under that many names. */
static void leave_copies(size_t count, size_t bytes)
{
    enum {
        MOST_LINKS = 1000 /* of one file, well within any file system's limit */
    };
    int place = open(folder, O_RDONLY | O_DIRECTORY);
    char original[32], name[32];
    for (size_t i = 0; i < count; i++) {
        snprintf(name, sizeof name, "1-%zu" RECORD_SUFFIX, i);
        if (i % MOST_LINKS) {
            assert_int_equal(linkat(place, original, place, name, 0), 0);
            continue;
        }
        snprintf(original, sizeof original, "%s", name);
        int descriptor = openat(place, name, O_WRONLY | O_CREAT, 0600);
        assert_int_equal(write(descriptor, &file, bytes), bytes);
        close(descriptor);
    }
    close(place);
}

static void sums_do_not_wrap_round(void **state)
{
    (void)state;
    const uint64_t half = UINT64_C(1) << 63;
    make_record(2);
    file.slots[1].tally = file.slots[2].tally = (trace_tally){half, half, half, half, half, 0, 0};
    leave_copies(1, sizeof file);
    collect();
    assert_int_equal(run.site_count, 1);
    const trace_tally *sum = &run.sites[0].tally;
    assert_true((sum->count & sum->bytes & sum->call_ns & sum->copy_ns & sum->wait_ns) ==
                UINT64_MAX);
}

static void processes_past_the_limit_are_a_gap(void **state)
{
    (void)state;
    leave_copies(TRACE_MOST_RECORDS + 1, 0);
    collect();
    assert_true(has_note(true, "limit of 16384 processes, so the calls of the last 1 process "));
    assert_int_equal(unlink(in_folder("1-0" RECORD_SUFFIX)), 0);
    collect();
    assert_false(has_note(true, "limit of"));
}

static void sites_past_the_limit_are_a_gap(void **state)
{
    (void)state;
    make_record(1);
    leave_copies(3, sizeof file);
    /* To read so many from files would take seconds. */
    run.site_count = TRACE_MOST_SITES - 1;
    run.sites = calloc(run.site_count, sizeof *run.sites);
    assert_non_null(run.sites);
    assert_true(trace_collect(folder, &run));
    assert_int_equal(total().count, 1);
    assert_true(has_note(true, "limit of 262144 call sites, so the calls of the last 2 processes"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(sums_do_not_wrap_round),
        TEST(processes_past_the_limit_are_a_gap),
        TEST(sites_past_the_limit_are_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
