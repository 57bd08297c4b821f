/* The timeline's tracks and slices. */
#include <string.h>

#include "tests/trace_report/scene.h"

static trace_event events[200];

static void add_event(int thread, uint64_t begin_ns, uint64_t end_ns)
{
    scene.events = events;
    events[scene.event_count++] = (trace_event){0, thread, 4096, begin_ns, end_ns};
}

static bool is(const json_t *event, const char *key, const char *value)
{
    return strcmp(text_at(event, key), value) == 0;
}

static double us_in(const json_t *event, const char *key)
{
    return json_number_value(json_object_get(event, key));
}

static const json_t *first_with(const json_t *all, const char *key, const char *value)
{
    for (size_t i = 0; i < json_array_size(all); i++) {
        if (is(json_array_get(all, i), key, value))
            return json_array_get(all, i);
    }
    return NULL;
}

static const char *track_of(const json_t *all, const json_t *slice)
{
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *event = json_array_get(all, i);
        if (is(event, "name", "thread_name") && count_at(event, "tid") == count_at(slice, "tid"))
            return text_at(json_object_get(event, "args"), "name");
    }
    return "";
}

static void a_call_and_its_work_are_slices(void **state)
{
    (void)state;
    add_once(TRACE_COPY_TO_DEVICE, 4096);
    add_event(0, LOOP_NS + 1500, LOOP_NS + 9001);
    add_event(100, LOOP_NS, LOOP_NS + 2000);
    const json_t *all = json_object_get(read_timeline(), "traceEvents");
    const json_t *process = first_with(all, "name", "process_name");
    const json_t *call = first_with(all, "name", "clEnqueueWriteBuffer");
    const json_t *work = first_with(all, "name", "copy_to_device");
    assert_string_equal(text_at(json_object_get(process, "args"), "name"), "video");
    assert_string_equal(track_of(all, call), "main thread");
    assert_string_equal(track_of(all, work), "Some GPU");
    assert_int_equal(count_at(work, "pid"), 100);
    assert_true(us_in(work, "ts") == 1.5 && us_in(work, "dur") == 7.501);
    assert_int_equal(count_at(json_object_get(call, "args"), "bytes"), 4096);
    assert_holds(text_at(json_object_get(call, "args"), "site"), "main.c:1");
    assert_null(first_with(all, "ph", "i"));
}

static bool collide(const json_t *one, const json_t *other)
{
    return is(other, "ph", "X") && count_at(one, "tid") == count_at(other, "tid") &&
           us_in(one, "ts") < us_in(other, "ts") + us_in(other, "dur") &&
           us_in(other, "ts") < us_in(one, "ts") + us_in(one, "dur");
}

static void overlapping_slices_get_tracks_of_their_own(void **state)
{
    (void)state;
    add_once(TRACE_KERNEL, 0);
    for (uint64_t i = 100; i--;) {
        add_event(0, i * US, (i + 50) * US);
        add_event(101, i * US, (i + 2) * US);
    }
    const json_t *all = json_object_get(read_timeline(), "traceEvents");
    size_t slices = 0;
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *event = json_array_get(all, i);
        if (!is(event, "ph", "X"))
            continue;
        slices++;
        assert_holds(track_of(all, event), is(event, "name", "kernel") ? "Some GPU" : "thread 101");
        assert_string_not_equal(track_of(all, event), "thread 101 (3)");
        for (size_t j = 0; j < i; j++)
            assert_false(collide(event, json_array_get(all, j)));
    }
    assert_int_equal(slices, scene.event_count);
}

static void an_event_of_no_length_is_an_instant(void **state)
{
    (void)state;
    add_once(TRACE_HAND_TO_DEVICE, 4096);
    add_event(100, 9, 5);
    const json_t *all = json_object_get(read_timeline(), "traceEvents");
    assert_null(first_with(all, "ph", "X"));
    assert_string_equal(text_at(first_with(all, "ph", "i"), "name"), "hand_to_device");
}

static void dropped_events_are_noted(void **state)
{
    (void)state;
    scene.events_dropped = 12345;
    const json_t *timeline = read_timeline();
    const json_t *note = first_with(json_object_get(timeline, "traceEvents"), "ph", "i");
    assert_holds(text_at(note, "name"), "12345 earlier events were dropped");
    assert_int_equal(count_at(json_object_get(timeline, "otherData"), "events_dropped"), 12345);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_call_and_its_work_are_slices),
        SCENE_TEST(overlapping_slices_get_tracks_of_their_own),
        SCENE_TEST(an_event_of_no_length_is_an_instant),
        SCENE_TEST(dropped_events_are_noted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
