/* The file that a traced process leaves: written by record/, read by collect/. Its tables only
 * grow, and an entry is complete before it is counted, so the file is valid whenever the process
 * dies. Entry 0 of the texts, modules, origins and slots stands for none. */
#ifndef TRACE_LAYOUT_H
#define TRACE_LAYOUT_H

#include <stddef.h>

#include "tools/trace/facts.h"

#define RECORD_SUFFIX ".trace"
#define RECORD_MAGIC UINT64_C(0x31656361727a637a)

enum {
    RECORD_PATH_BYTES = 4096,
    RECORD_ENVIRONMENT_BYTES = 256 * 1024,
    RECORD_TEXT_BYTES = 256 * 1024,
    RECORD_NOTES = 64,
    RECORD_DEVICES = 64,
    RECORD_MODULES = 512,
    RECORD_ORIGINS = 4096,
    RECORD_SLOTS = 8192,
    RECORD_EVENTS = 128 * 1024,
    RECORD_FRAMES = 24,
};

/* What did not fit. */
enum {
    RECORD_LOST_GAPS = 1 << 0,
    RECORD_LOST_REMARKS = 1 << 1,
    RECORD_LOST_PLACES = 1 << 2,
    RECORD_LOST_KINDS = 1 << 3,
    RECORD_LOST_HAND_OVERS = 1 << 4,
    RECORD_LOST_DEVICES = 1 << 5,
    RECORD_LOST_ENVIRONMENT = 1 << 6,
};

/* What the process's libraries say about an API. */
typedef enum record_presence {
    RECORD_ABSENT,
    RECORD_LOADED,
    RECORD_IN_USE
} record_presence;

typedef uint32_t record_text; /* an offset into the texts */

typedef struct record_note {
    uint8_t is_gap;
    char text[1023];
} record_note;

typedef struct record_module {
    record_text path;
    uint32_t build_id_size;
    uint8_t build_id[32];
} record_module;

typedef struct record_frame {
    uint32_t offset; /* of the call's last byte, as the module's own addresses go */
    uint16_t module;
    uint16_t through; /* the framework that this frame called */
} record_frame;

typedef struct record_script {
    record_text file;
    record_text function;
    uint32_t first_line;
    uint32_t instruction;
    uint32_t through;
} record_script;

/* The frames that may be the user's own. Only symbols can tell, so the collector chooses. */
typedef struct record_origin {
    int32_t script_line; /* follows from the rest, which is the key */
    record_script script;
    record_frame last_resort;
    uint32_t frame_count;
    record_frame frames[RECORD_FRAMES]; /* the nearest to the call first */
} record_origin;

typedef struct record_key {
    record_text function;
    uint32_t origin;
    trace_kind kind;
} record_key;

typedef struct record_slot {
    record_key key;
    trace_tally tally;
} record_slot;

typedef struct record_event {
    uint32_t slot; /* 0 while it is being written */
    int32_t thread;
    uint64_t bytes;
    uint64_t begin_ns;
    uint64_t end_ns;
} record_event;

typedef struct record_counts {
    uint32_t environment_bytes;
    uint32_t text_bytes;
    uint32_t notes;
    uint32_t devices;
    uint32_t modules;
    uint32_t origins;
    uint32_t slots;
} record_counts;

typedef struct record_file {
    uint64_t magic;
    uint64_t size; /* of the file, which tells whether it has events */
    uint64_t created_ns;
    uint64_t event_count; /* of all time; the ring holds the latest */
    int32_t pid;
    uint32_t lost;
    uint8_t attached[TRACE_APIS];
    uint8_t presence[TRACE_APIS]; /* record_presence */
    uint8_t awaits_records;       /* see trace_await_records */
    uint8_t has_exited;           /* through its exit handlers */
    record_counts counts;

    char program[RECORD_PATH_BYTES];
    char folder[RECORD_PATH_BYTES];
    char environment[RECORD_ENVIRONMENT_BYTES]; /* each entry ends in a zero byte */
    char texts[RECORD_TEXT_BYTES];
    record_note notes[RECORD_NOTES];
    trace_device devices[RECORD_DEVICES];
    record_module modules[RECORD_MODULES];
    record_origin origins[RECORD_ORIGINS];
    record_slot slots[RECORD_SLOTS];
    record_event events[];
} record_file;

#define RECORD_SIZE_WITH_EVENTS (sizeof(record_file) + RECORD_EVENTS * sizeof(record_event))

#endif
