/* A call is put down to the first frame in the user's own code. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"
#include "tools/trace/collect/symbols.h"

#define FRAMEWORK "libopencv_core.so.406"

static void headers_and_linked_runtimes_are_passed_over(void **state)
{
    (void)state;
    PLAY("own_code");
    assert_int_equal(run.site_count, 5);
    assert_place(&run.sites[0], "/subject_places.c", "own_helper");
    assert_int_equal(run.sites[0].tally.count, 2);
    for (size_t i = 1; i < run.site_count; i++) {
        assert_place(&run.sites[i], "/subject_places.c", "own_code");
        assert_null(run.sites[i].place.through);
    }
}

static void a_symbol_alone_is_demangled(void **state)
{
    (void)state;
    PLAY("mangled");
    assert_string_equal(run.sites[0].place.function, "camera::upload()");
    assert_null(run.sites[0].place.file);
}

static void a_framework_is_passed_over_and_named(void **state)
{
    (void)state;
    PLAY("framework", BUILT "/" FRAMEWORK);
    assert_int_equal(run.site_count, 2);
    for (size_t i = 0; i < run.site_count; i++) {
        assert_place(&run.sites[i], "/subject_places.c", "framework");
        assert_string_equal(run.sites[i].place.through, FRAMEWORK);
    }
}

static void a_frameworks_own_thread_is_put_down_to_it(void **state)
{
    (void)state;
    PLAY("framework_thread", BUILT "/" FRAMEWORK);
    assert_place(&run.sites[0], "/relay.c", "framework_relay");
}

static void a_stripped_program_has_offsets(void **state)
{
    (void)state;
    PLAY("framework", BUILT "/" FRAMEWORK);
    trace(WORDS(STRIPPED_SUBJECT, "framework", BUILT "/" FRAMEWORK));
    assert_int_equal(run.site_count, 4);
    for (size_t i = 2; i < run.site_count; i++) {
        const trace_place *place = &run.sites[i].place;
        assert_true(ends_with(place->module, "/record_subject_stripped"));
        assert_int_equal(place->offset, run.sites[i - 2].place.offset);
        assert_true(!place->function && !place->file);
    }
}

static void plug_ins_that_take_turns_at_one_address_stay_apart(void **state)
{
    (void)state;
    PLAY("plug_ins", (BUILT "/first.so"), "first_relay", (BUILT "/second.so"), "second_relay",
         (BUILT "/first.so"), "first_relay");
    assert_int_equal(run.site_count, 2);
    assert_place(&run.sites[0], "/relay.c", "first_relay");
    assert_int_equal(run.sites[0].tally.count, 2);
    assert_place(&run.sites[1], "/relay.c", "second_relay");
    assert_string_equal(run.sites[1].place.module, BUILT "/second.so");
}

static void a_plug_in_may_have_any_name_and_a_relative_path(void **state)
{
    (void)state;
    assert_int_equal(status_of(WORDS("cp", (BUILT "/first.so"), in_folder(HOSTILE_TEXT))), 0);
    PLAY("relative_plug_in", folder, ("./" HOSTILE_TEXT));
    assert_place(&run.sites[0], "/relay.c", "first_relay");
    assert_true(ends_with(run.sites[0].place.module, "/" HOSTILE_TEXT));
}

static void a_file_that_has_been_rebuilt_is_not_believed(void **state)
{
    (void)state;
    assert_int_equal(status_of(WORDS("cp", (BUILT "/first.so"), in_folder("plug-in"))), 0);
    PLAY("plug_ins", in_folder("plug-in"), "first_relay");
    assert_non_null(run.sites[0].place.function);
    assert_int_equal(status_of(WORDS("cp", (BUILT "/second.so"), in_folder("plug-in"))), 0);
    collect();
    assert_null(run.sites[0].place.function);
    assert_true(ends_with(run.sites[0].place.module, "/plug-in"));
}

static void recursion_does_not_fill_the_table(void **state)
{
    (void)state;
    PLAY("tree");
    assert_int_equal(run.site_count, 1);
    assert_int_equal(total().count, 1 << TREE_DEPTH);
    assert_place(&run.sites[0], "/subject_places.c", "branch");
}

static void an_unknown_interpreter_leaves_the_native_frame(void **state)
{
    (void)state;
    for (int minor = 6; minor < 18; minor++) {
        char version[32];
        snprintf(version, sizeof version, "3.%d.0 (main)", minor);
        setenv("FALSE_VERSION", version, 1);
        assert_int_equal(
            status_of(WORDS(SUBJECT, "beside_interpreter", BUILT "/librecord_false_python.so")), 0);
    }
    collect();
    assert_int_equal(run.site_count, 12);
    for (size_t i = 0; i < run.site_count; i++)
        assert_place(&run.sites[i], "/subject_places.c", "beside_interpreter");
}

int main(void)
{
    if (symbols_limitation) {
        printf("skipped: %s\n", symbols_limitation);
        return 77;
    }
    const struct CMUnitTest tests[] = {
        TEST(headers_and_linked_runtimes_are_passed_over),
        TEST(a_symbol_alone_is_demangled),
        TEST(a_framework_is_passed_over_and_named),
        TEST(a_frameworks_own_thread_is_put_down_to_it),
        TEST(a_stripped_program_has_offsets),
        TEST(plug_ins_that_take_turns_at_one_address_stay_apart),
        TEST(a_plug_in_may_have_any_name_and_a_relative_path),
        TEST(a_file_that_has_been_rebuilt_is_not_believed),
        TEST(recursion_does_not_fill_the_table),
        TEST(an_unknown_interpreter_leaves_the_native_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
