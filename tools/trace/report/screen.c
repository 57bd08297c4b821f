/* The report as one screen: the verdict, the totals, as many findings as fit, and the limits. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "tools/trace/report/screen_findings.h"
#include "tools/trace/report/words.h"

enum {
    SCREEN_LINES = 40,
    MARGIN = 2,
    VALUE_COLUMN = 13,
    DETAIL_COLUMN = 23,
    MOST_DEVICES = 2,
    MOST_GAPS = 3,
    MOST_REMARKS = 2,
    NOTE_LINES = 3,
};

static void begin_row(page *out, style look, const char *label, size_t most_lines)
{
    page_begin(out, VALUE_COLUMN, most_lines);
    page_tab(out, MARGIN);
    page_put(out, look, "%s", label);
    page_tab(out, VALUE_COLUMN);
}

static void put_verdict(page *out, const trace_report *report)
{
    page_begin(out, VALUE_COLUMN, 2);
    page_put(out, STYLE_BOLD, "zcbuf trace: ");
    if (report->verdict == VERDICT_NOT_ATTACHED)
        page_put(out, STYLE_YELLOW, "did not attach, so nothing is known about copies");
    else if (report->verdict == VERDICT_COPIES)
        page_put(out, STYLE_RED, "%s%s copied between host and device",
                 report->gap_count ? "at least " : "",
                 bytes_amount(report->totals.copied_bytes).text);
    else if (report->verdict == VERDICT_INCOMPLETE)
        page_put(out, STYLE_YELLOW,
                 "incomplete: no copy was counted, but some may have been missed");
    else if (report->verdict == VERDICT_NO_COPIES)
        page_put(out, STYLE_YELLOW, "no copies between host and device");
    else
        page_put(out, STYLE_GREEN, "clean: no copies between host and device%s",
                 report->totals.kernels ? "" : ", though no kernel ran either");
    if (report->finding_count)
        page_put(out, STYLE_PLAIN, "; %zu finding%s", report->finding_count,
                 plural(report->finding_count));
    page_end(out);
}

static void put_program(page *out, const trace_run *run)
{
    if (run->command) {
        begin_row(out, STYLE_DIM, "program", 1);
        for (size_t i = 0; run->command[i]; i++)
            page_put(out, STYLE_PLAIN, "%s%s", i ? " " : "", run->command[i]);
        page_end(out);
    }
    if (!run->signal && !run->exit_status)
        return;
    bool stopped = run->signal == SIGINT || run->signal == SIGTERM || run->signal == SIGHUP ||
                   run->signal == SIGQUIT || run->signal == SIGKILL || run->signal == SIGPIPE;
    begin_row(out, STYLE_RED, "ended", 2);
    if (run->signal)
        page_put(out, STYLE_PLAIN, "%s by signal %d (%s); this is what it did until then",
                 stopped ? "interrupted" : "crashed, killed", run->signal, strsignal(run->signal));
    else
        page_put(out, STYLE_PLAIN, "with status %d", run->exit_status);
    page_end(out);
}

static void put_devices(page *out, const trace_report *report)
{
    const trace_run *run = report->run;
    for (size_t i = 0; i < lesser(run->device_count, MOST_DEVICES); i++) {
        const trace_device *device = &run->devices[i].facts;
        begin_row(out, STYLE_DIM, "device", 1);
        page_put(out, STYLE_PLAIN, "%s (%s, %s)", device->name, api_title(device->api),
                 device_kind_key(device->kind));
        if (i + 1 == MOST_DEVICES && run->device_count > MOST_DEVICES)
            page_put(out, STYLE_DIM, ", and %zu more", run->device_count - MOST_DEVICES);
        page_end(out);
    }
    if (run->device_count)
        return;
    begin_row(out, STYLE_DIM, "attached", 1);
    for (unsigned api = 0, shown = 0; api < TRACE_APIS; api++) {
        if (report->attached[api])
            page_put(out, STYLE_PLAIN, "%s%s", shown++ ? ", " : "", api_title(api));
    }
    page_end(out);
}

static void put_direction(page *out, const char *label, const direction_totals *way)
{
    begin_row(out, STYLE_DIM, label, 1);
    page_put(out, way->bytes ? STYLE_BOLD : STYLE_PLAIN, "%s", bytes_amount(way->bytes).text);
    if (way->bytes)
        page_tab(out, DETAIL_COLUMN);
    if (way->explicit_bytes && way->hidden_bytes)
        page_put(out, STYLE_PLAIN, "%s explicit, %s hidden", bytes_amount(way->explicit_bytes).text,
                 bytes_amount(way->hidden_bytes).text);
    else if (way->bytes)
        page_put(out, STYLE_PLAIN, way->hidden_bytes ? "all hidden" : "all explicit");
    page_end(out);
}

static void put_apart(page *out, const char *label, uint64_t bytes, const char *detail)
{
    if (!bytes)
        return;
    begin_row(out, STYLE_DIM, label, 1);
    page_put(out, STYLE_PLAIN, "%s", bytes_amount(bytes).text);
    page_tab(out, DETAIL_COLUMN);
    page_put(out, STYLE_PLAIN, "%s", detail);
    page_end(out);
}

static void put_totals(page *out, const trace_report *report)
{
    const run_totals *totals = &report->totals;
    put_direction(out, "to device", &totals->to_device);
    put_direction(out, "to host", &totals->to_host);
    put_apart(out, "shared", totals->shared_bytes, "changed sides with no copy");
    put_apart(out, "on device", totals->on_device_bytes, "device to device, counted apart");
    put_apart(out, "on host", totals->on_host_bytes, "host to host, counted apart");
    begin_row(out, STYLE_DIM, "time", 2);
    if (totals->copied_bytes && !totals->copy_ns)
        page_put(out, STYLE_PLAIN, "copies not timed, ");
    else if (totals->copied_bytes)
        page_put(out, STYLE_PLAIN, "%s copying, ", time_amount(totals->copy_ns).text);
    page_put(out, STYLE_PLAIN, "%s waiting for earlier work, in a run of %s",
             time_amount(totals->wait_ns).text,
             time_amount(minus(report->run->end_ns, report->run->begin_ns)).text);
    page_end(out);
}

static void put_note(page *out, style look, const char *label, const char *text)
{
    begin_row(out, look, label, NOTE_LINES);
    page_put(out, STYLE_PLAIN, "%s", text);
    page_end(out);
}

static void put_rest(page *out, const char *label, size_t count, size_t most)
{
    if (count <= most)
        return;
    begin_row(out, STYLE_DIM, "", 1);
    page_put(out, STYLE_DIM, "%zu more %s%s: --json FILE has all.", count - most, label,
             plural(count - most));
    page_end(out);
}

static void put_gate(page *out, const trace_report *report)
{
    begin_row(out, STYLE_BOLD, "gate", 2);
    page_put(out, report->passes ? STYLE_GREEN : STYLE_RED, report->passes ? "passed" : "failed");
    if (report->verdict == VERDICT_NOT_ATTACHED)
        page_put(out, STYLE_PLAIN, ": the tracer did not attach");
    else
        page_put(out, STYLE_PLAIN, ": %" PRIu64 " bytes copied, %" PRIu64 " allowed%s",
                 report->totals.copied_bytes, report->allowed_bytes,
                 report->gap_count     ? ", and a gap may hide more"
                 : report->run->signal ? ", and the program was cut short"
                                       : "");
    page_end(out);
}

static void put_limits(page *out, const trace_report *report)
{
    page_end(out);
    if (report->verdict == VERDICT_NOT_ATTACHED)
        put_note(out, STYLE_YELLOW, "why",
                 "No process was seen to use OpenCL, CUDA or Level Zero. One that is set-user-ID, "
                 "has no dynamic linker or clears its environment is out of reach.");
    for (size_t i = 0; i < lesser(report->gap_count, MOST_GAPS); i++)
        put_note(out, STYLE_YELLOW, "gap", report->gaps[i]);
    put_rest(out, "gap", report->gap_count, MOST_GAPS);
    size_t remarks = 0;
    for (size_t i = 0; i < report->run->note_count; i++) {
        const trace_note *note = &report->run->notes[i];
        if (!note->is_gap && remarks++ < MOST_REMARKS)
            put_note(out, STYLE_DIM, "remark", note->text);
    }
    put_rest(out, "remark", remarks, MOST_REMARKS);
    put_note(out, STYLE_DIM, "not seen", NOT_SEEN);
    if (report->is_gate)
        put_gate(out, report);
}

void trace_report_print(const trace_report *report, FILE *stream)
{
    page out = {.stream = stream}, limits = {0};
    put_verdict(&out, report);
    page_end(&out);
    put_program(&out, report->run);
    if (report->verdict != VERDICT_NOT_ATTACHED) {
        put_devices(&out, report);
        put_totals(&out, report);
    }
    put_limits(&limits, report);
    screen_put_findings(&out, report, minus(SCREEN_LINES, limits.lines));
    put_limits(&out, report);
}
