#include "tools/trace/collect/sites.h"

#include <stdlib.h>
#include <string.h>

#include "tools/trace/collect/lists.h"

enum {
    MOST_EVENTS = 4 * RECORD_EVENTS /* of all the processes together */
};

#define NO_SITE SIZE_MAX

/* From the file's numbers to the run's. */
typedef struct numbering {
    uint16_t devices[RECORD_DEVICES];
    size_t sites[RECORD_SLOTS];
} numbering;

static bool is_same_device(const trace_device *a, const trace_device *b)
{
    return a->api == b->api && a->kind == b->kind && strcmp(a->name, b->name) == 0 &&
           strcmp(a->driver, b->driver) == 0;
}

static bool add_device(trace_run *run, const trace_device *device, uint16_t *number)
{
    size_t index = 0;
    while (index < run->device_count && !is_same_device(&run->devices[index].facts, device))
        index++;
    *number = (uint16_t)index;
    if (index < run->device_count || index == TRACE_NO_DEVICE)
        return true;
    if (!list_grow(&run->devices, run->device_count, 1, sizeof *run->devices))
        return false;
    run->devices[run->device_count++] =
        (trace_run_device){.facts = *device, .process = run->process_count - 1};
    return true;
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* One line is one place, however many calls the compiler made of it. */
static bool is_same_place(const trace_place *a, const trace_place *b)
{
    return a->line == b->line && (a->line > 0 || a->offset == b->offset) &&
           is_same_text(a->file, b->file) && is_same_text(a->function, b->function) &&
           is_same_text(a->module, b->module) && is_same_text(a->through, b->through);
}

static bool is_same_site(const trace_site *a, const trace_site *b)
{
    return memcmp(&a->kind, &b->kind, sizeof a->kind) == 0 && is_same_place(&a->place, &b->place) &&
           strcmp(a->function, b->function) == 0;
}

/* A sum that wrapped round could pass for no copy at all. */
static void add_to(uint64_t *sum, uint64_t more)
{
    *sum = more > UINT64_MAX - *sum ? UINT64_MAX : *sum + more;
}

static void merge(trace_tally *sum, const trace_tally *part)
{
    add_to(&sum->count, part->count);
    add_to(&sum->bytes, part->bytes);
    add_to(&sum->call_ns, part->call_ns);
    add_to(&sum->copy_ns, part->copy_ns);
    add_to(&sum->wait_ns, part->wait_ns);
    if (part->first_ns < sum->first_ns)
        sum->first_ns = part->first_ns;
    if (part->last_ns > sum->last_ns)
        sum->last_ns = part->last_ns;
}

static bool add_sites(trace_run *run, const record_file *file, place_finder *finder,
                      numbering *numbers)
{
    size_t first = run->site_count;
    if (!list_grow(&run->sites, first, file->counts.slots - 1, sizeof *run->sites))
        return false;
    numbers->sites[0] = NO_SITE;
    for (uint32_t i = 1; i < file->counts.slots; i++) {
        const record_slot *slot = &file->slots[i];
        numbers->sites[i] = NO_SITE;
        if (slot->tally.count == 0)
            continue;

        trace_site site = {.process = run->process_count - 1,
                           .kind = slot->key.kind,
                           .tally = slot->tally,
                           .proof = {.verdict = ZCB_UNKNOWN, .aligned_verdict = ZCB_UNKNOWN}};
        if (site.kind.device != TRACE_NO_DEVICE)
            site.kind.device = numbers->devices[site.kind.device];
        const char *function =
            slot->key.function ? file->texts + slot->key.function : "other calls";
        bool ok = copy_text(&site.function, function) &&
                  places_find(finder, file, slot->key.origin, &site.place);

        size_t index = first;
        while (ok && index < run->site_count && !is_same_site(&run->sites[index], &site))
            index++;
        numbers->sites[i] = index;
        if (ok && index == run->site_count) {
            run->sites[run->site_count++] = site;
            continue;
        }
        free(site.function);
        place_free(&site.place);
        if (!ok)
            return false;
        merge(&run->sites[index].tally, &site.tally);
    }
    return true;
}

static bool add_events(trace_run *run, const record_file *file, const numbering *numbers)
{
    size_t count = file->event_count < RECORD_EVENTS ? file->event_count : RECORD_EVENTS;
    if (!list_grow(&run->events, run->event_count, count, sizeof *run->events))
        return false;
    add_to(&run->events_dropped, file->event_count - count);
    for (size_t i = 0; i < count; i++) {
        const record_event *event = &file->events[i];
        if (event->slot >= file->counts.slots || numbers->sites[event->slot] == NO_SITE) {
            add_to(&run->events_dropped, 1);
            continue;
        }
        uint64_t end_ns = event->end_ns > event->begin_ns ? event->end_ns : event->begin_ns;
        run->events[run->event_count++] = (trace_event){numbers->sites[event->slot], event->thread,
                                                        event->bytes, event->begin_ns, end_ns};
    }
    if (run->event_count > (size_t)2 * MOST_EVENTS)
        sites_order_events(run);
    return true;
}

bool sites_add(trace_run *run, const record_file *file, place_finder *finder)
{
    numbering *numbers = malloc(sizeof *numbers);
    bool ok = numbers != NULL;
    for (uint32_t i = 0; ok && i < file->counts.devices; i++)
        ok = add_device(run, &file->devices[i], &numbers->devices[i]);
    ok = ok && add_sites(run, file, finder, numbers) && add_events(run, file, numbers);
    free(numbers);
    return ok;
}

static int compare_events(const void *left, const void *right)
{
    const trace_event *a = left;
    const trace_event *b = right;
    if (a->begin_ns != b->begin_ns)
        return a->begin_ns < b->begin_ns ? -1 : 1;
    return (a->site > b->site) - (a->site < b->site);
}

void sites_order_events(trace_run *run)
{
    if (run->event_count == 0)
        return;
    qsort(run->events, run->event_count, sizeof *run->events, compare_events);
    if (run->event_count <= MOST_EVENTS)
        return;
    size_t excess = run->event_count - MOST_EVENTS;
    memmove(run->events, run->events + excess, MOST_EVENTS * sizeof *run->events);
    run->event_count = MOST_EVENTS;
    add_to(&run->events_dropped, excess);
}
