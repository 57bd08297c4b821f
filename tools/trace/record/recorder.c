#include "tools/trace/record/recorder.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "tools/trace/record/presence.h"
#include "tools/trace/record/store.h"
#include "tools/trace/record/tables.h"

/* The time that this thread's latest call has been charged. */
static _Thread_local struct {
    uint64_t begin_ns;
    uint64_t call_ns;
    uint64_t wait_ns;
} charged;

void trace_attach(trace_api api)
{
    record_file *file = store_lock();
    if (!file)
        return;
    int error = errno;
    bool is_new = !file->attached[api];
    /* The proofs are of OpenCL's memory, so what that driver found is kept. */
    if (is_new && !file->attached[TRACE_OPENCL])
        store_keep_surroundings(file);
    file->attached[api] = true;
    store_unlock();
    if (is_new)
        presence_look();
    errno = error;
}

static bool has_note(const record_file *file, const record_note *note)
{
    for (uint32_t i = 0; i < file->counts.notes; i++)
        if (file->notes[i].is_gap == note->is_gap && strcmp(file->notes[i].text, note->text) == 0)
            return true;
    return false;
}

__attribute__((format(printf, 2, 0))) static void add_note(bool is_gap, const char *format,
                                                           va_list arguments)
{
    record_note note = {.is_gap = is_gap};
    int error = errno;
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): both callers start it.
    vsnprintf(note.text, sizeof note.text, format, arguments);
    errno = error;

    record_file *file = store_lock();
    if (!file)
        return;
    uint32_t count = file->counts.notes;
    if (!has_note(file, &note)) {
        if (count < RECORD_NOTES) {
            file->notes[count] = note;
            STORE_PUBLISH(file->counts.notes, count + 1);
        } else {
            file->lost |= is_gap ? RECORD_LOST_GAPS : RECORD_LOST_REMARKS;
        }
    }
    store_unlock();
}

void trace_gap(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_note(true, format, arguments);
    va_end(arguments);
}

void trace_remark(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_note(false, format, arguments);
    va_end(arguments);
}

void trace_await_records(bool is_waiting)
{
    record_file *file = store_lock();
    if (!file)
        return;
    file->awaits_records = is_waiting;
    store_unlock();
}

uint16_t trace_add_device(const trace_device *device)
{
    /* Without what follows the texts' ends, equal devices have equal bytes. */
    trace_device clean = {.api = device->api, .kind = device->kind};
    memcpy(clean.name, device->name, strnlen(device->name, sizeof clean.name - 1));
    memcpy(clean.driver, device->driver, strnlen(device->driver, sizeof clean.driver - 1));

    record_file *file = store_lock();
    if (!file)
        return TRACE_NO_DEVICE;
    uint16_t number = 0;
    while (number < file->counts.devices &&
           memcmp(&file->devices[number], &clean, sizeof clean) != 0)
        number++;
    if (number == RECORD_DEVICES) {
        file->lost |= RECORD_LOST_DEVICES;
        number = TRACE_NO_DEVICE;
    } else if (number == file->counts.devices) {
        file->devices[number] = clean;
        STORE_PUBLISH(file->counts.devices, number + 1U);
    }
    store_unlock();
    return number;
}

uint64_t trace_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void add_event(record_file *file, trace_slot slot, int thread, uint64_t bytes,
                      uint64_t begin_ns, uint64_t end_ns)
{
    if (file->size != RECORD_SIZE_WITH_EVENTS)
        return;
    record_event *event = &file->events[file->event_count % RECORD_EVENTS];
    event->slot = 0;
    STORE_PUBLISH(*event, ((record_event){0, thread, bytes, begin_ns, end_ns}));
    STORE_PUBLISH(event->slot, slot);
    STORE_PUBLISH(file->event_count, file->event_count + 1);
}

/* Gives the part of `total` that has not been charged yet. */
static uint64_t charge(uint64_t *so_far, uint64_t total)
{
    uint64_t rest = total > *so_far ? total - *so_far : 0;
    *so_far += rest;
    return rest;
}

static void add_call(trace_tally *tally, const trace_call *call)
{
    if (call->begin_ns != charged.begin_ns) {
        charged.begin_ns = call->begin_ns;
        charged.call_ns = charged.wait_ns = 0;
    }
    if (call->end_ns > call->begin_ns)
        tally->call_ns += charge(&charged.call_ns, call->end_ns - call->begin_ns);
    tally->wait_ns += charge(&charged.wait_ns, call->wait_ns);
    tally->copy_ns += call->copy_ns;
    tally->bytes += call->bytes;
    if (tally->count == 0 || call->begin_ns < tally->first_ns)
        tally->first_ns = call->begin_ns;
    if (call->begin_ns > tally->last_ns)
        tally->last_ns = call->begin_ns;
    STORE_PUBLISH(tally->count, tally->count + 1);
}

trace_slot trace_record(const trace_call *call)
{
    /* No slot has this number, so the times that follow are dropped too. */
    if (call->origin == TRACE_SCRATCH_ORIGIN)
        return UINT32_MAX;
    record_file *file = store_lock();
    if (!file)
        return 0;
    record_key key = {tables_function_text(file, call->function), call->origin, call->kind};
    key.kind.unused = 0;
    trace_slot slot = tables_slot(file, key);
    add_call(&file->slots[slot].tally, call);
    add_event(file, slot, store_thread_id(), call->bytes, call->begin_ns, call->end_ns);
    store_unlock();
    return slot;
}

void trace_add_time(trace_slot slot, uint64_t copy_ns, uint64_t wait_ns)
{
    record_file *file = store_lock();
    if (!file)
        return;
    if (slot < file->counts.slots) {
        file->slots[slot].tally.copy_ns += copy_ns;
        file->slots[slot].tally.wait_ns += wait_ns;
    }
    store_unlock();
}

void trace_device_span(trace_slot slot, uint64_t bytes, uint64_t begin_ns, uint64_t end_ns)
{
    record_file *file = store_lock();
    if (!file)
        return;
    if (slot && slot < file->counts.slots)
        add_event(file, slot, 0, bytes, begin_ns, end_ns);
    store_unlock();
}
