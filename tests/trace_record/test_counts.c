/* The totals are exact, whatever the program does. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "fixture.h"
#include "tools/trace/record/layout.h"

static void an_idle_program_leaves_nothing(void **state)
{
    (void)state;
    PLAY("idle");
    assert_int_equal(run.process_count + run.note_count, 0);
}

static void an_untraced_program_leaves_nothing(void **state)
{
    (void)state;
    unsetenv(TRACE_FOLDER_VARIABLE);
    PLAY("one_call");
    assert_int_equal(run.process_count + run.note_count, 0);
}

static void a_calls_time_counts_once(void **state)
{
    (void)state;
    setenv(TRACE_TIMELINE_VARIABLE, "1", 1);
    PLAY("times");
    assert_int_equal(run.site_count, 2);
    assert_memory_equal(&run.sites[0].tally, (&(trace_tally){1, 10, 100, 35, 64, 1000, 1000}),
                        sizeof(trace_tally));
    assert_memory_equal(&run.sites[1].tally, (&(trace_tally){2, 20, 70, 0, 60, 1000, 2000}),
                        sizeof(trace_tally));
    assert_int_equal(run.device_count, 2);
    assert_string_equal(run.devices[run.sites[0].kind.device].facts.name, "second");
    assert_int_equal(run.sites[0].proof.verdict, ZCB_UNKNOWN);

    assert_int_equal(run.event_count, 4);
    assert_int_equal(run.events[0].thread, run.processes[0].pid);
    assert_int_equal(run.events[2].thread, 0);
    assert_int_equal(run.events[2].site, 0);
    assert_int_equal(run.events[2].end_ns, 1600);
}

static void threads_and_their_forks_all_count(void **state)
{
    (void)state;
    PLAY("forks_among_threads");
    assert_int_equal(run.process_count, 1 + FORKS);
    assert_int_equal(total().count, THREADS * CALLS_PER_THREAD + FORKS);
    assert_int_equal(total().bytes, THREADS * CALLS_PER_THREAD * 3 + FORKS * 1000);
    assert_int_equal(run.event_count + gap_count(), 0);
}

static void a_child_starts_from_zero_and_outlives_exec(void **state)
{
    (void)state;
    PLAY("fork_and_exec");
    assert_int_equal(run.process_count, 3);
    assert_int_equal(run.site_count, 3);
    assert_int_equal(run.sites[0].tally.bytes, 2);
    assert_int_equal(run.sites[1].tally.bytes, 100);
    assert_int_equal(run.sites[2].tally.bytes, 7);

    assert_true(run.processes[1].attached[TRACE_CUDA]);
    assert_int_equal(run.device_count, 1);
    assert_int_equal(run.sites[1].kind.device, 0);
    assert_int_equal(run.sites[1].place.offset, run.sites[0].place.offset);

    assert_int_equal(run.processes[2].pid, run.processes[1].pid);
    assert_string_equal(run.processes[2].program, "replacement");
    assert_false(run.processes[2].attached[TRACE_CUDA]);
}

static const char *as_text(int number)
{
    static char text[16];
    snprintf(text, sizeof text, "%d", number);
    return text;
}

static void a_crash_loses_nothing(void **state)
{
    (void)state;
    assert_int_equal(WTERMSIG(status_of(WORDS(SUBJECT, "die", as_text(SIGKILL)))), SIGKILL);
    assert_int_equal(WTERMSIG(status_of(WORDS(SUBJECT, "die", as_text(SIGSEGV)))), SIGSEGV);
    collect();
    assert_int_equal(total().bytes, 2 * CALLS_PER_THREAD * 3);
    assert_int_equal(gap_count(), 0);
}

static void a_program_may_drop_its_descriptors_and_environment(void **state)
{
    (void)state;
    PLAY("daemonise", in_folder("its own"));
    assert_int_equal(total().count, 1 + CALLS_PER_THREAD);
    assert_string_equal(run.processes[0].folder, "/usr");
    assert_string_equal(run.processes[0].environment[0], "CHOSEN=early");
    assert_null(run.processes[0].environment[1]);
}

static void a_long_run_keeps_the_latest_events_in_bounded_memory(void **state)
{
    (void)state;
    setenv(TRACE_TIMELINE_VARIABLE, "1", 1);
    PLAY("long_run");
    assert_int_equal(total().bytes, (uint64_t)LONG_RUN_CALLS * (LONG_RUN_CALLS - 1) / 2);
    assert_int_equal(run.event_count, RECORD_EVENTS);
    assert_int_equal(run.events_dropped, LONG_RUN_CALLS - RECORD_EVENTS);
    uint64_t sum = 0;
    for (size_t i = 0; i < run.event_count; i++)
        sum += LONG_RUN_CALLS - run.events[i].bytes;
    assert_int_equal(sum, (uint64_t)RECORD_EVENTS * (RECORD_EVENTS + 1) / 2);
}

static void full_tables_keep_the_totals(void **state)
{
    (void)state;
    PLAY("many_kinds", as_text(TRACE_COPY_TO_HOST));
    uint64_t moved = 0;
    for (size_t i = 0; i < run.site_count; i++) {
        assert_int_equal(run.sites[i].kind.action, TRACE_COPY_TO_HOST);
        moved += run.sites[i].kind.flags & TRACE_FAILED ? 0 : run.sites[i].tally.bytes;
    }
    for (uint64_t i = 0; i < MANY_KINDS; i++)
        moved -= i & TRACE_FAILED ? 0 : i;
    assert_int_equal(moved, 0);
    assert_int_equal(total().count, MANY_KINDS);
    assert_true(has_note(false, "more places") && has_note(false, "more kinds"));
    assert_int_equal(gap_count(), 0);
}

static void hand_overs_that_lose_their_details_are_a_gap(void **state)
{
    (void)state;
    PLAY("many_kinds", as_text(TRACE_HAND_TO_HOST));
    assert_true(has_note(true, "could not be judged"));
}

static void remarks_do_not_crowd_out_a_gap(void **state)
{
    (void)state;
    PLAY("many_notes");
    assert_int_equal(total().count, 1000);
    assert_int_equal(run.device_count, RECORD_DEVICES);
    assert_true(has_note(false, "Remark 63.") && has_note(false, "more devices"));
    assert_true(has_note(true, "more gaps"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_idle_program_leaves_nothing),
        TEST(an_untraced_program_leaves_nothing),
        TEST(a_calls_time_counts_once),
        TEST(threads_and_their_forks_all_count),
        TEST(a_child_starts_from_zero_and_outlives_exec),
        TEST(a_crash_loses_nothing),
        TEST(a_program_may_drop_its_descriptors_and_environment),
        TEST(a_long_run_keeps_the_latest_events_in_bounded_memory),
        TEST(full_tables_keep_the_totals),
        TEST(hand_overs_that_lose_their_details_are_a_gap),
        TEST(remarks_do_not_crowd_out_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
