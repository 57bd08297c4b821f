/* The calls one by one, in Chrome's trace-event JSON. It is written as it goes, never held whole.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/cli/json.h"
#include "tools/trace/report/judgement.h"
#include "tools/trace/report/words.h"

/* Linux gives no thread a number this high. */
#define FIRST_SPARE_TRACK (1 << 23)

/* Slices on one track may not overlap, so a thread or device has several lanes where they do.
 * Beyond this many, a lane is not used again, which keeps the search short. */
#define REUSED_LANES 32

typedef const trace_event *event_pointer;

typedef struct writer {
    FILE *stream;
    const trace_report *report;
    uint64_t origin_ns;
    int next_track;
    bool has_events;
    bool failed;
} writer;

typedef struct lanes {
    size_t count;
    int tracks[REUSED_LANES];
    uint64_t ends_ns[REUSED_LANES];
} lanes;

static void put_text(writer *out, const char *text)
{
    json_t *string = text ? json_text(text) : NULL;
    out->failed |= json_dumpf(string, out->stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) != 0;
    json_decref(string);
}

static void put_time(writer *out, const char *key, uint64_t ns)
{
    fprintf(out->stream, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / 1000, ns % 1000);
}

static void begin_event(writer *out, const char *phase, int pid, int track, const char *name)
{
    fprintf(out->stream,
            "%s\n{\"ph\":\"%s\",\"pid\":%d,\"tid\":%d,\"name\":", out->has_events ? "," : "", phase,
            pid, track);
    put_text(out, name);
    out->has_events = true;
}

static void put_name(writer *out, const char *what, int pid, int track, const char *name)
{
    begin_event(out, "M", pid, track, what);
    fputs(",\"args\":{\"name\":", out->stream);
    put_text(out, name);
    fputs("}}", out->stream);
}

static const trace_site *site_of(const trace_run *run, const trace_event *event)
{
    return &run->sites[event->site];
}

static int pid_of(const trace_run *run, const trace_event *event)
{
    return run->processes[site_of(run, event)->process].pid;
}

static int compare_owners(const trace_run *run, const trace_event *one, const trace_event *other)
{
    int order = COMPARE(pid_of(run, one), pid_of(run, other));
    order = order ? order : COMPARE(one->thread, other->thread);
    if (order || one->thread)
        return order;
    return COMPARE(site_of(run, one)->kind.device, site_of(run, other)->kind.device);
}

static int compare_events(const void *left, const void *right, void *context)
{
    event_pointer one = *(const event_pointer *)left, other = *(const event_pointer *)right;
    const writer *out = context;
    int order = compare_owners(out->report->run, one, other);
    order = order ? order : COMPARE(one->begin_ns, other->begin_ns);
    return order ? order : COMPARE(one, other);
}

static int open_track(writer *out, const trace_event *event, size_t lane)
{
    const trace_run *run = out->report->run;
    const trace_run_device *device = device_of(out->report, site_of(run, event));
    int pid = pid_of(run, event);
    int track = event->thread && !lane ? event->thread : out->next_track++;
    char name[sizeof device->facts.name + 64], suffix[32] = "";
    if (lane)
        snprintf(suffix, sizeof suffix, " (%zu)", lane + 1);
    if (!event->thread)
        snprintf(name, sizeof name, "%s%s", device ? device->facts.name : "device", suffix);
    else if (event->thread == pid)
        snprintf(name, sizeof name, "main thread%s", suffix);
    else
        snprintf(name, sizeof name, "thread %d%s", event->thread, suffix);
    put_name(out, "thread_name", pid, track, name);
    return track;
}

static int choose_track(writer *out, lanes *own, const trace_event *event)
{
    /* An instant overlaps nothing. */
    if (own->count && event->end_ns <= event->begin_ns)
        return own->tracks[0];
    size_t reusable = lesser(own->count, REUSED_LANES);
    size_t lane = 0;
    while (lane < reusable && own->ends_ns[lane] > event->begin_ns)
        lane++;
    if (lane == REUSED_LANES)
        return open_track(out, event, own->count++);
    if (lane == own->count)
        own->tracks[lane] = open_track(out, event, own->count++);
    own->ends_ns[lane] = event->end_ns;
    return own->tracks[lane];
}

static void put_event(writer *out, const trace_event *event, int track)
{
    const trace_run *run = out->report->run;
    const trace_site *site = site_of(run, event);
    const char *action = action_key(site->kind.action);
    bool is_instant = event->end_ns <= event->begin_ns;
    begin_event(out, is_instant ? "i" : "X", pid_of(run, event), track,
                event->thread && !is_instant && site->function ? site->function : action);
    put_time(out, "ts", event->begin_ns - out->origin_ns);
    if (is_instant)
        fputs(",\"s\":\"t\"", out->stream);
    else
        put_time(out, "dur", event->end_ns - event->begin_ns);
    fprintf(out->stream, ",\"cat\":\"%s\",\"args\":{\"action\":\"%s\",\"bytes\":%" PRIu64,
            api_key(site->kind.api), action, lesser(event->bytes, MOST_COUNTED));
    if (is_hand_over(&site->kind))
        fprintf(out->stream, ",\"verdict\":\"%s\"", zcb_verdict_name(site->proof.verdict));
    if (site->kind.flags & TRACE_FAILED)
        fputs(",\"failed\":true", out->stream);
    fputs(",\"site\":", out->stream);
    char *place = place_text(&site->place, true);
    put_text(out, place);
    free(place);
    fputs("}}", out->stream);
}

static void put_dropped(writer *out, uint64_t dropped)
{
    char text[96];
    snprintf(text, sizeof text, "%" PRIu64 " earlier events were dropped; the report counts all",
             dropped);
    begin_event(out, "i", 0, 0, text);
    fputs(",\"ts\":0,\"s\":\"g\"}", out->stream);
}

bool trace_report_write_timeline(const trace_report *report, FILE *stream)
{
    const trace_run *run = report->run;
    event_pointer *events = calloc(run->event_count + 1, sizeof(event_pointer));
    if (!events)
        return false;
    writer out = {stream, report, .origin_ns = UINT64_MAX, .next_track = FIRST_SPARE_TRACK};
    for (size_t i = 0; i < run->event_count; i++) {
        events[i] = &run->events[i];
        out.origin_ns = lesser(out.origin_ns, events[i]->begin_ns);
    }
    qsort_r(events, run->event_count, sizeof(event_pointer), compare_events, &out);

    fputs("{\"traceEvents\":[", stream);
    for (size_t i = 0; i < run->process_count; i++) {
        const trace_process *process = &run->processes[i];
        put_name(&out, "process_name", process->pid, process->pid,
                 process->program ? process->program : "");
    }
    if (run->events_dropped)
        put_dropped(&out, run->events_dropped);
    lanes own = {0};
    for (size_t i = 0; i < run->event_count; i++) {
        if (i && compare_owners(run, events[i - 1], events[i]))
            own.count = 0;
        put_event(&out, events[i], choose_track(&out, &own, events[i]));
    }
    fprintf(stream,
            "\n],\"displayTimeUnit\":\"ms\",\"otherData\":{\"schema\":1,\"events_dropped\":%" PRIu64
            "}}\n",
            lesser(run->events_dropped, MOST_COUNTED));
    free(events);
    return fflush(stream) == 0 && !ferror(stream) && !out.failed;
}
