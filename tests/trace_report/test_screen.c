/* The screen's size and words, and text that could steer a terminal or break a document. */
#include <signal.h>
#include <string.h>

#include "tests/trace_report/scene.h"

#define HOSTILE "\x1b[2J\"},\\\n%n%s\xff\xe2\x80\xa8<b>"
#define HOSTILE_SHOWN "\\x1b[2J\"},\\\\x0a%n%s\\xff\\xe2\\x80\\xa8<b>"
#define HOSTILE_REPAIRED "\x1b[2J\"},\\\n%n%s\xef\xbf\xbd\xe2\x80\xa8<b>"

/* The only characters beyond ASCII in these tests take three bytes and two columns. */
static void assert_fits(const char *screen)
{
    size_t lines = 0, column = 0;
    for (const unsigned char *at = (const unsigned char *)screen; *at; at++) {
        assert_true(*at >= ' ' || *at == '\n');
        lines += *at == '\n';
        column = *at == '\n' ? 0 : column + (*at < 0x80) + (*at >= 0xE0 ? 2 : 0);
        assert_in_range(column, 0, 100);
    }
    assert_in_range(lines, 1, 40);
}

static void a_clean_run_still_says_what_is_not_seen(void **state)
{
    (void)state;
    add_loop();
    const char *screen = read_screen();
    assert_ptr_equal(strstr(screen, "zcbuf trace: clean"), screen);
    assert_holds(screen, "./video --fast");
    assert_holds(screen, "memcpy into a mapped buffer");
    assert_holds(screen, "OpenGL and Vulkan");
    assert_lacks(screen, "gate");
}

static void a_finding_says_where_how_much_and_what_to_do(void **state)
{
    (void)state;
    add_loop();
    trace_site *upload = add_per_frame(TRACE_COPY_TO_DEVICE, 1, 8294400);
    upload->tally.copy_ns = 61234 * US;
    upload->place.through = "libopencv_core.so.406";
    const char *screen = read_screen();
    assert_ptr_equal(strstr(screen, "zcbuf trace: 249 MB copied"), screen);
    assert_holds(screen, "saves about 61 ms");
    assert_holds(screen, "main.c:3 in process, through libopencv_core.so.406");
    assert_holds(screen, "30 times in 30 frames: 249 MB to the device, taking 61.2 ms");
    assert_holds(screen, "CL_MEM_ALLOC_HOST_PTR");
}

static void a_bad_end_is_told_and_not_called_clean(void **state)
{
    (void)state;
    add_loop();
    scene.exit_status = 3;
    assert_holds(read_screen(), "with status 3");
    assert_lacks(read_screen(), "clean");
    scene.signal = SIGSEGV;
    assert_holds(read_screen(), "crashed");
    scene.signal = SIGINT;
    assert_holds(read_screen(), "interrupted");
    assert_int_equal(count_at(read_json(), "signal"), SIGINT);
    assert_false(set_gate(0));
    assert_holds(read_screen(), "cut short");
}

static void what_does_not_fit_is_counted(void **state)
{
    (void)state;
    for (uint64_t i = 1; i <= 50; i++)
        add_once(TRACE_COPY_TO_HOST, i * MB);
    const char *screen = read_screen();
    assert_fits(screen);
    size_t shown = 0;
    for (const char *at = screen; (at = strstr(at, "explicit-copy")); at++)
        shown++;
    char rest[32];
    snprintf(rest, sizeof rest, " %zu more findings", 50 - shown);
    assert_in_range(shown, 4, 10);
    assert_holds(screen, rest);
    assert_holds(screen, "main.c:50 ");
}

static void use_everywhere(char *text)
{
    static char *command[3];
    command[0] = command[1] = text;
    scene.command = command;
    scene.processes[0].program = text;
    snprintf(scene.devices[0].facts.name, sizeof scene.devices[0].facts.name, "%.127s", text);
    trace_site *copy = add_once(TRACE_COPY_TO_HOST, MB);
    copy->function = text;
    copy->place = (trace_place){text, text, 1, text, 0, text};
    trace_site *unproved = add_once(TRACE_HAND_TO_HOST, MB);
    snprintf(unproved->proof.reason, sizeof unproved->proof.reason, "%.255s", text);
    add_note(true, text);
    add_note(false, text);
}

static void long_text_stays_on_the_screen(void **state)
{
    (void)state;
    static const char *const pieces[] = {"x", "word ", " ", "\xe6\xbc\xa2", "\xff"};
    static char text[4000];
    scene.device_count = 3;
    scene.signal = SIGSEGV;
    set_gate(UINT64_MAX);
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++) {
        scene.site_count = scene.note_count = 0;
        for (char *end = text; end < text + sizeof text - 8;)
            end = stpcpy(end, pieces[i]);
        for (int round = 0; round < 6; round++)
            use_everywhere(text);
        add_once(TRACE_COPY_ON_DEVICE, 1);
        add_once(TRACE_COPY_ON_HOST, 1);
        assert_fits(read_screen());
        assert_holds(read_screen(), "more gaps");
    }
}

static void hostile_text_stays_text(void **state)
{
    (void)state;
    use_everywhere(HOSTILE);
    const char *screen = read_screen();
    assert_fits(screen);
    assert_holds(screen, HOSTILE_SHOWN);
    assert_lacks(screen, "\xe2\x80\xa8");

    const json_t *found = finding_at(0);
    assert_string_equal(text_at(found, "function"), HOSTILE_REPAIRED);
    assert_holds(text_at(found, "site"), HOSTILE_REPAIRED ":1 in " HOSTILE_REPAIRED);

    static trace_event events[] = {{0, 100, 1, 1, 2}, {0, 0, 1, 1, 2}};
    scene.events = events;
    scene.event_count = 2;
    const json_t *all = json_object_get(read_timeline(), "traceEvents");
    assert_string_equal(text_at(json_array_get(all, json_array_size(all) - 1), "name"),
                        HOSTILE_REPAIRED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_clean_run_still_says_what_is_not_seen),
        SCENE_TEST(a_finding_says_where_how_much_and_what_to_do),
        SCENE_TEST(a_bad_end_is_told_and_not_called_clean),
        SCENE_TEST(what_does_not_fit_is_counted),
        SCENE_TEST(long_text_stays_on_the_screen),
        SCENE_TEST(hostile_text_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
