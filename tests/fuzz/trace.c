/* The input becomes a record file, which is collected, judged, and shown in all three forms. */
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

#include "target.h"
#include "tools/trace/report/judgement.h"
#include "tools/trace/report/page.h"
#include "trace_input.h"

#define RECORD "7-a" RECORD_SUFFIX
#define TWIN "7-b" RECORD_SUFFIX

static char folder_path[4096];
static int folder = -1;

static void remove_folder(void)
{
    rmdir(folder_path);
}

static void make_folder(void)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(folder_path, sizeof folder_path, "%s/zcbuf-fuzz-XXXXXX",
             temporary ? temporary : "/tmp");
    PROMISE(mkdtemp(folder_path) && atexit(remove_folder) == 0);
    folder = open(folder_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    PROMISE(folder >= 0);
}

static void put(int file, size_t offset, const void *bytes, size_t size)
{
    PROMISE(pwrite(file, bytes, size, (off_t)offset) == (ssize_t)size);
}

#define PUT(table) put(file, offsetof(record_file, table), &input->table, sizeof input->table)

static void write_record(const trace_input *input)
{
    int file = openat(folder, RECORD, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    put(file, 0, input->header, sizeof input->header);
    PUT(program);
    PUT(environment);
    PUT(texts);
    PUT(notes[0]);
    PUT(notes[1]);
    PUT(devices[0]);
    PUT(devices[1]);
    PUT(modules);
    PUT(origins);
    PUT(slots);
    PUT(events);
    uint64_t size;
    memcpy(&size, input->header + offsetof(record_file, size), sizeof size);
    size = minus(lesser(size, RECORD_SIZE_WITH_EVENTS + 1), input->missing_bytes);
    PROMISE(ftruncate(file, (off_t)size) == 0 && close(file) == 0);
    PROMISE(!input->has_twin || linkat(folder, RECORD, folder, TWIN, 0) == 0);
}

static void add_proofs(trace_run *run, const trace_input *input)
{
    for (size_t i = 0; i < run->site_count; i++) {
        const uint8_t *verdicts = input->verdicts[i % INPUT_SLOTS];
        run->sites[i].proof.verdict = (zcb_verdict)(verdicts[0] % ZCB_UNAVAILABLE);
        run->sites[i].proof.aligned_verdict = (zcb_verdict)(verdicts[1] % ZCB_UNAVAILABLE);
    }
    for (size_t i = 0; i < run->device_count; i++) {
        trace_run_device *device = &run->devices[i];
        unsigned bits = (unsigned)input->sharing >> i % 4 * 2;
        device->examined = bits & 1;
        snprintf(device->sharing_method, sizeof device->sharing_method, "%s",
                 bits & 2 ? "opencl.svm_fine" : "");
    }
    run->signal = input->signal % 32;
}

/* No sum may wrap round and let a copy through the gate. */
static void check_totals(const trace_report *report, const trace_input *input)
{
    record_counts counts;
    memcpy(&counts, input->header + offsetof(record_file, counts), sizeof counts);
    uint64_t bytes = 0;
    for (size_t i = 1; i < lesser(counts.slots, INPUT_SLOTS); i++) {
        const record_slot *slot = &input->slots[i];
        if (slot->tally.count && is_transfer(&slot->key.kind) &&
            !(slot->key.kind.flags & TRACE_FAILED))
            bytes = plus(bytes, slot->tally.bytes);
    }
    const run_totals *totals = &report->totals;
    PROMISE(plus(totals->to_device.explicit_bytes, totals->to_host.explicit_bytes) ==
            plus(bytes, input->has_twin ? bytes : 0));
    PROMISE(!report->passes || !bytes);
}

static bool print_screen(const trace_report *report, FILE *stream)
{
    trace_report_print(report, stream);
    return true;
}

static char *output_of(const trace_report *report, bool (*show)(const trace_report *, FILE *))
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    PROMISE(stream && show(report, stream) && fclose(stream) == 0 && strlen(text) == size);
    return text;
}

static void check_screen(char *text)
{
    size_t column = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        PROMISE((*at >= ' ' && *at != 0x7F) || *at == '\n');
        column = *at == '\n' ? 0 : column + ((*at & 0xC0) != 0x80);
        PROMISE(column <= PAGE_WIDTH);
    }
    json_t *valid_utf8 = json_string(text);
    PROMISE(valid_utf8);
    json_decref(valid_utf8);
    free(text);
}

static void check_json(char *text)
{
    json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    PROMISE(document);
    json_decref(document);
    free(text);
}

bool fuzz_parse(const uint8_t *bytes, size_t size)
{
    trace_input input = {0};
    memcpy(&input, bytes, lesser(size, sizeof input));
    if (folder < 0)
        make_folder();
    write_record(&input);
    trace_run run = {0};
    PROMISE(trace_collect(folder_path, &run));
    unlinkat(folder, RECORD, 0);
    unlinkat(folder, TWIN, 0);

    add_proofs(&run, &input);
    trace_report *report = trace_report_create(&run);
    PROMISE(report);
    bool passes = trace_report_gate(report, 0);
    bool accepted = run.process_count > 0;
    if (accepted)
        check_totals(report, &input);
    else
        PROMISE(report->gap_count > 0 && !passes);
    check_screen(output_of(report, print_screen));
    check_json(output_of(report, trace_report_write_json));
    check_json(output_of(report, trace_report_write_timeline));
    trace_report_destroy(report);
    trace_run_free(&run);
    return accepted;
}
