#include "tests/trace_report/scene.h"

#include <stdlib.h>
#include <string.h>

#define MOST_SITES 100000
#define MOST_NOTES 16

trace_run scene;

static trace_site sites[MOST_SITES];
static trace_process processes[2];
static trace_run_device devices[3];
static trace_note notes[MOST_NOTES];

static struct {
    bool is_gate;
    uint64_t allowed_bytes;
    json_t *document;
    json_t *timeline;
    char *screen;
} held;

int scene_begin(void **state)
{
    (void)state;
    static char *command[] = {"./video", "--fast", NULL};
    static char *environment[] = {"TOKEN=a-secret", NULL};
    for (int i = 0; i < 2; i++)
        processes[i] = (trace_process){100 + i, "video", {[TRACE_OPENCL] = true}, environment, "/"};
    for (size_t i = 0; i < 3; i++)
        devices[i] = (trace_run_device){
            .facts = {TRACE_OPENCL, ZCB_DEVICE_INTEGRATED, "Some GPU", "1.0"},
            .sharing_method = "opencl.alloc_host_ptr",
            .examined = true,
        };
    scene = (trace_run){.processes = processes,
                        .process_count = 1,
                        .devices = devices,
                        .device_count = 1,
                        .sites = sites,
                        .notes = notes,
                        .command = command,
                        .begin_ns = LOOP_NS - 2000 * MS,
                        .end_ns = LOOP_NS + 1000 * MS};
    return 0;
}

int scene_end(void **state)
{
    (void)state;
    json_decref(held.document);
    json_decref(held.timeline);
    free(held.screen);
    memset(&held, 0, sizeof held);
    return 0;
}

trace_site *add_spread(trace_action action, uint64_t count, uint64_t first_ns, uint64_t last_ns)
{
    static char *const functions[TRACE_ACTIONS] = {
        [TRACE_COPY_TO_DEVICE] = "clEnqueueWriteBuffer",
        [TRACE_COPY_TO_HOST] = "clEnqueueReadBuffer",
        [TRACE_HAND_TO_DEVICE] = "clEnqueueUnmapMemObject",
        [TRACE_HAND_TO_HOST] = "clEnqueueMapBuffer",
        [TRACE_ALLOCATE] = "clCreateBuffer",
        [TRACE_IMPORT] = "clImportMemoryARM",
        [TRACE_KERNEL] = "clEnqueueNDRangeKernel",
        [TRACE_FLUSH] = "clFlush",
        [TRACE_WAIT] = "clFinish",
    };
    assert_true(scene.site_count < MOST_SITES);
    trace_site *site = &sites[scene.site_count++];
    *site = (trace_site){
        .function = functions[action],
        .place = {"process", "/src/main.c", (int)scene.site_count, "/bin/video", scene.site_count,
                  NULL},
        .kind = {.api = TRACE_OPENCL, .action = (uint8_t)action},
        .tally = {count, .call_ns = count * 100 * US, .first_ns = first_ns, .last_ns = last_ns},
    };
    return flagged(site, action == TRACE_WAIT ? TRACE_BLOCKING : 0);
}

trace_site *add_once(trace_action action, uint64_t bytes)
{
    trace_site *site = add_spread(action, 1, LOOP_NS - MS, LOOP_NS - MS);
    site->tally.bytes = bytes;
    return site;
}

trace_site *add_per_frame(trace_action action, uint64_t calls, uint64_t bytes_each)
{
    uint64_t first_ns = LOOP_NS + scene.site_count % 20 * FRAME_NS / 20;
    trace_site *site =
        add_spread(action, calls * FRAMES, first_ns, first_ns + (FRAMES - 1) * FRAME_NS);
    site->tally.bytes = site->tally.count * bytes_each;
    return site;
}

void add_loop(void)
{
    add_per_frame(TRACE_KERNEL, 1, 0);
    add_per_frame(TRACE_WAIT, 1, 0);
}

trace_site *flagged(trace_site *site, unsigned flags)
{
    site->kind.flags |= (uint16_t)flags;
    return site;
}

trace_site *proved(trace_site *site, zcb_verdict verdict, zcb_verdict aligned_verdict)
{
    site->kind.memory = TRACE_USE_HOST_PTR;
    site->proof = (trace_proof){.verdict = verdict, .aligned_verdict = aligned_verdict};
    return site;
}

void add_note(bool is_gap, const char *text)
{
    assert_true(scene.note_count < MOST_NOTES);
    notes[scene.note_count++] = (trace_note){(char *)text, is_gap};
}

bool set_gate(uint64_t allowed_bytes)
{
    held.is_gate = true;
    held.allowed_bytes = allowed_bytes;
    trace_report *report = trace_report_create(&scene);
    assert_non_null(report);
    bool passes = trace_report_gate(report, allowed_bytes);
    trace_report_destroy(report);
    return passes;
}

static char *output_of(bool (*write)(const trace_report *, FILE *))
{
    trace_report *report = trace_report_create(&scene);
    assert_non_null(report);
    if (held.is_gate)
        trace_report_gate(report, held.allowed_bytes);
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    assert_true(write(report, stream));
    assert_int_equal(fclose(stream), 0);
    trace_report_destroy(report);
    assert_lacks(text, "a-secret");
    return text;
}

static const json_t *parse_into(json_t **document, char *text)
{
    for (const char *at = text; *at; at++)
        assert_true(*at == '\n' || (unsigned char)(*at - ' ') <= 0x7F - ' ');
    json_error_t error;
    json_decref(*document);
    *document = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    free(text);
    if (!*document)
        fail_msg("line %d: %s", error.line, error.text);
    return *document;
}

const json_t *read_json(void)
{
    return parse_into(&held.document, output_of(trace_report_write_json));
}

const json_t *read_timeline(void)
{
    return parse_into(&held.timeline, output_of(trace_report_write_timeline));
}

static bool print(const trace_report *report, FILE *stream)
{
    trace_report_print(report, stream);
    return true;
}

const char *read_screen(void)
{
    char *screen = output_of(print);
    free(held.screen);
    held.screen = screen;
    return screen;
}

const char *rules_found(void)
{
    static char names[512];
    const json_t *findings = json_object_get(read_json(), "findings");
    assert_true(json_is_array(findings));
    names[0] = '\0';
    for (size_t i = 0; i < json_array_size(findings); i++) {
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", i ? " " : "",
                 text_at(json_array_get(findings, i), "rule"));
    }
    return names;
}

const json_t *finding_at(size_t index)
{
    const json_t *found = json_array_get(json_object_get(read_json(), "findings"), index);
    assert_non_null(found);
    return found;
}

const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    assert_non_null(text);
    return text;
}

uint64_t count_at(const json_t *object, const char *key)
{
    assert_true(json_is_integer(json_object_get(object, key)));
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

uint64_t us_at(const json_t *object, const char *key_in_ms)
{
    assert_true(json_is_number(json_object_get(object, key_in_ms)));
    return (uint64_t)(json_number_value(json_object_get(object, key_in_ms)) * 1e6 + 1) / US;
}

void check_holds(const char *text, const char *part, bool expected, const char *file, int line)
{
    if ((strstr(text, part) != NULL) != expected)
        fail_msg("%s:%d: \"%s\" is %s:\n%s", file, line, part, expected ? "not in" : "in", text);
}
