/* All that was gathered from a program and its children: what collect/ gives and report/ takes. */
#ifndef TRACE_RUN_H
#define TRACE_RUN_H

#include <stdbool.h>
#include <stddef.h>
#include <zcbuf/zcbuf.h>

#include "tools/trace/facts.h"

/* Every text here may hold any bytes. */

typedef struct trace_process {
    int pid;
    char *program;
    bool attached[TRACE_APIS];
    char **environment; /* as the driver found it; ends in NULL. For the prover, never for output */
    char *folder;       /* its working folder, likewise */
} trace_process;

/* The first frame in the user's own code. */
typedef struct trace_place {
    char *function; /* NULL without a symbol */
    char *file;     /* NULL without debug information */
    int line;
    char *module; /* the program or library, and the offset into it; NULL if no call caused it */
    uint64_t offset;
    char *through; /* the framework that it called, as "libopencv_core.so.406"; or NULL */
} trace_place;

/* Whether the driver shares the memory of an import or a hand-over. */
typedef struct trace_proof {
    zcb_verdict verdict; /* at the site's alignments; ZCB_UNKNOWN until the prover has run */
    zcb_verdict aligned_verdict; /* for whole pages */
    size_t min_alignment;        /* what address and size need for ZCB_SHARED, or 0 */
    size_t size_multiple;
    char reason[256];
} trace_proof;

/* The calls of one kind, function and place in one process. */
typedef struct trace_site {
    size_t process;
    char *function;
    trace_place place;
    trace_kind kind; /* its device is an index into the run's, or TRACE_NO_DEVICE */
    trace_tally tally;
    trace_proof proof;
} trace_site;

typedef struct trace_run_device {
    trace_device facts;
    size_t process; /* the first that used it */
    /* From the prover: the method that zcbuf would take for a frame that is read once, if that is
     * shared. Empty if it is not, or if the device could not be examined. */
    char sharing_method[48];
    bool examined;
} trace_run_device;

typedef struct trace_event {
    size_t site;
    int thread; /* 0 for the device's part */
    uint64_t bytes;
    uint64_t begin_ns;
    uint64_t end_ns;
} trace_event;

typedef struct trace_note {
    char *text;
    bool is_gap; /* see trace_gap */
} trace_note;

typedef struct trace_run {
    trace_process *processes;
    size_t process_count;
    trace_run_device *devices;
    size_t device_count;
    trace_site *sites;
    size_t site_count;
    trace_event *events; /* the latest; the tallies count all */
    size_t event_count;
    uint64_t events_dropped;
    trace_note *notes;
    size_t note_count;

    /* The command fills these in. */
    char *const *command;
    int exit_status;
    int signal; /* that ended the program, or 0 */
    uint64_t begin_ns;
    uint64_t end_ns;
} trace_run;

/* The folder in which each traced process leaves its file. */
#define TRACE_FOLDER_VARIABLE "ZCBUF_TRACE_FOLDER"
/* If set, those files also keep the latest calls one by one. */
#define TRACE_TIMELINE_VARIABLE "ZCBUF_TRACE_TIMELINE"

/* No further file is read once a run has this many of either. */
enum {
    TRACE_MOST_RECORDS = 16 * 1024,
    TRACE_MOST_SITES = 256 * 1024,
};

/* Adds the folder's files to a zeroed run, and finds the places. A file that is not read becomes a
 * gap. False if memory ran out. */
bool trace_collect(const char *folder, trace_run *run);

/* Equal texts count as one. False if memory ran out. */
__attribute__((format(printf, 3, 4))) bool trace_add_note(trace_run *run, bool is_gap,
                                                          const char *format, ...);

void trace_run_free(trace_run *run);

#endif
