/* Events are read when the program has waited anyway. A callback for each would cost more than the
 * rest of the tracer, and some drivers run callbacks long after the program has gone on. */
#include "tools/trace/opencl/timing.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "util/list.h"
#include "util/numbers.h"

enum {
    MAX_HELD = 1024,
    /* For a program that never waits. */
    COMMANDS_BETWEEN_LOOKS = 32
};

typedef struct held {
    zcb_link link;
    ocl_unfinished command;
} held;

static zcb_link oldest_first = {&oldest_first, &oldest_first};
static atomic_size_t held_count;
static atomic_size_t commands_so_far;

static bool read_time(cl_event event, cl_profiling_info name, cl_ulong *time)
{
    return intercept_next.clGetEventProfilingInfo(event, name, sizeof *time, time, NULL) ==
           CL_SUCCESS;
}

bool ocl_read_times(cl_event event, ocl_times *times)
{
    cl_ulong queued;
    cl_ulong start;
    cl_ulong end;
    if (!read_time(event, CL_PROFILING_COMMAND_QUEUED, &queued) ||
        !read_time(event, CL_PROFILING_COMMAND_START, &start) ||
        !read_time(event, CL_PROFILING_COMMAND_END, &end) || start == 0 || end < start) {
        trace_remark("The OpenCL driver gave no times for some transfers. Their bytes are "
                     "counted, but their time is not.");
        return false;
    }
    *times = (ocl_times){.delay_ns = start > queued ? start - queued : 0, .run_ns = end - start};
    return true;
}

typedef struct window {
    uint64_t begin_ns;
    uint64_t copy_ns; /* since then */
} window;

/* False if the command has not ended. */
static bool take_time(const ocl_unfinished *command, window *recent)
{
    cl_int status = CL_INVALID_EVENT;
    intercept_next.clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                  &status, NULL);
    ocl_times times;
    if (status < CL_COMPLETE) {
        trace_remark("An OpenCL transfer failed after the driver had accepted it. Its bytes are "
                     "counted, though they may not have moved.");
    } else if (status == CL_COMPLETE && ocl_read_times(command->event, &times)) {
        /* The device's clock is not ours, and may run faster. */
        uint64_t now = trace_now();
        uint64_t run_ns = zcb_min(times.run_ns, now - command->called_ns);
        uint64_t start = zcb_min(command->called_ns + times.delay_ns, now - run_ns);
        trace_add_time(command->slot, run_ns, 0);
        trace_device_span(command->slot, command->bytes, start, start + run_ns);
        if (start + run_ns > recent->begin_ns)
            recent->copy_ns += zcb_min(run_ns, start + run_ns - recent->begin_ns);
    }
    return status <= CL_COMPLETE;
}

static void remark_on_lost_time(void)
{
    trace_remark("Some non-blocking OpenCL transfers could not be followed to their end. Their "
                 "bytes are counted, but their time is not.");
}

static void let_go(held *entry)
{
    zcb_list_remove(&entry->link);
    intercept_next.clReleaseEvent(entry->command.event);
    free(entry);
    held_count--;
}

static void move_to_front(zcb_link *list, zcb_link *from)
{
    if (zcb_list_empty(from))
        return;
    from->previous->next = list->next;
    list->next->previous = from->previous;
    list->next = from->next;
    list->next->previous = list;
    zcb_list_init(from);
}

/* The queues on which a command was found unfinished, so that those behind it are not asked. */
typedef struct busy_queues {
    cl_command_queue queues[16];
    size_t count;
} busy_queues;

static bool is_busy(const busy_queues *busy, cl_command_queue queue)
{
    for (size_t i = 0; i < busy->count; i++)
        if (busy->queues[i] == queue)
            return true;
    return false;
}

static bool involves(const ocl_unfinished *command, const void *handle)
{
    return handle && (handle == command->event || handle == command->queue ||
                      handle == command->storage[0] || handle == command->storage[1]);
}

static uint64_t look_at_events(const void *dropped, uint64_t since_ns)
{
    if (held_count == 0)
        return 0;
    window recent = {.begin_ns = since_ns};
    zcb_link mine = {&mine, &mine};
    ocl_lock();
    move_to_front(&mine, &oldest_first);
    ocl_unlock();

    busy_queues busy = {.count = 0};
    for (zcb_link *link = mine.next, *next; link != &mine; link = next) {
        next = link->next;
        held *entry = ZCB_OWNER(link, held, link);
        if (involves(&entry->command, dropped)) {
            if (!take_time(&entry->command, &recent))
                remark_on_lost_time();
            let_go(entry);
        } else if (!dropped && !is_busy(&busy, entry->command.queue)) {
            if (take_time(&entry->command, &recent))
                let_go(entry);
            else if (busy.count < ZCB_COUNT(busy.queues))
                busy.queues[busy.count++] = entry->command.queue;
        }
    }
    ocl_lock();
    move_to_front(&oldest_first, &mine);
    ocl_unlock();
    return recent.copy_ns;
}

void ocl_collect_times(void)
{
    look_at_events(NULL, 0);
}

uint64_t ocl_collect_times_since(uint64_t begin_ns)
{
    return look_at_events(NULL, begin_ns);
}

void ocl_drop_events_of(const void *handle)
{
    look_at_events(handle, 0);
}

void ocl_time_later(const ocl_unfinished *command)
{
    if (++commands_so_far % COMMANDS_BETWEEN_LOOKS == 0)
        ocl_collect_times();
    held *entry = held_count < MAX_HELD ? malloc(sizeof *entry) : NULL;
    if (!entry) {
        remark_on_lost_time();
        intercept_next.clReleaseEvent(command->event);
        return;
    }
    entry->command = *command;
    held_count++;
    ocl_lock();
    zcb_list_append(&oldest_first, &entry->link);
    ocl_unlock();
}
