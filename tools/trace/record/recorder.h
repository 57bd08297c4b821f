/* How an agent notes what the program does. Everything goes straight into a mapped file of fixed
 * size, which outlives a crash. Any thread may call, and a forked child gets a file of its own.
 * Nothing here fails, prints or changes errno: what cannot be noted is reported as a gap. */
#ifndef TRACE_RECORDER_H
#define TRACE_RECORDER_H

#include <stdbool.h>
#include <stddef.h>

#include "tools/trace/facts.h"

/* Whether the command started this process, or one before it. If not, an agent does nothing. */
bool trace_is_wanted(void);

/* From now on the agent sees every call of this API in this process. */
void trace_attach(trace_api api);

/* The program may be copying in a way that goes uncounted, so the run cannot be called clean. The
 * text is a sentence for the user, with the remedy. Equal texts count as one. */
__attribute__((format(printf, 1, 2))) void trace_gap(const char *format, ...);

/* The same for what hides no copy, such as a time that cannot be measured. */
__attribute__((format(printf, 1, 2))) void trace_remark(const char *format, ...);

/* Whether copies may have been made that the driver has yet to tell of. It is a gap if the process
 * ends while that is so. */
void trace_await_records(bool is_waiting);

/* The number for trace_kind.device. Equal devices get the same one. */
uint16_t trace_add_device(const trace_device *device);

uint64_t trace_now(void);

/* Where in the program this thread is. One driver call may make several records from it. */
typedef uint32_t trace_origin;
trace_origin trace_here(void);

/* For what no call of the program's caused. */
#define TRACE_NO_ORIGIN ((trace_origin)0)

/* What trace_here gives while zcbuf, in a program that uses it, works on scratch memory.
 * Such calls move none of the program's data, so they are not counted, and a remark says so. */
#define TRACE_SCRATCH_ORIGIN UINT32_MAX

typedef struct trace_call {
    const char *function; /* the API's name for it; text that stays, at one address */
    trace_origin origin;
    trace_kind kind;
    uint64_t bytes;
    uint64_t begin_ns; /* equal in a call's further records, so that its time counts once */
    uint64_t end_ns;
    uint64_t copy_ns;
    uint64_t wait_ns;
} trace_call;

/* The calls that count together. */
typedef uint32_t trace_slot;
trace_slot trace_record(const trace_call *call);

/* For a time that is known only after the call has returned. */
void trace_add_time(trace_slot slot, uint64_t copy_ns, uint64_t wait_ns);

/* Puts the device's part of a call on the timeline, by trace_now's clock. */
void trace_device_span(trace_slot slot, uint64_t bytes, uint64_t begin_ns, uint64_t end_ns);

/* Sets the alignments from the program's own memory. */
void trace_describe_range(trace_kind *kind, const void *address, size_t size);

/* For TRACE_UNTOUCHED. Ask before the driver does, since it faults the pages in. */
bool trace_is_untouched(const void *address, size_t size);

#endif
