/* A frame loop in each seed, which between them meet every rule. */
#include <string.h>

#include "target.h"
#include "tools/trace/run.h"
#include "trace_input.h"

#define FRAMES UINT64_C(30)

typedef struct call {
    uint8_t action;
    uint8_t memory;
    uint16_t flags;
    uint16_t in_each_frame;
} call;

static const call loops[][INPUT_SLOTS - 1] = {
    {{TRACE_KERNEL, TRACE_NO_MEMORY, 0, 1},
     {TRACE_COPY_TO_DEVICE, TRACE_PAGEABLE, TRACE_BLOCKING, 1},
     {TRACE_COPY_TO_HOST, TRACE_PINNED, TRACE_BLOCKING, 1},
     {TRACE_MIGRATE_TO_HOST, TRACE_MANAGED, TRACE_ESTIMATED, 1},
     {TRACE_ALLOCATE, TRACE_DEVICE_MEMORY, 0, 2},
     /* The last five repeat the first five's places, so that sites are merged. */
     {TRACE_KERNEL, TRACE_NO_MEMORY, 0, 1},
     {TRACE_COPY_TO_DEVICE, TRACE_PAGEABLE, TRACE_BLOCKING, 1},
     {TRACE_COPY_ON_DEVICE, TRACE_DEVICE_MEMORY, 0, 1},
     {TRACE_COPY_ON_HOST, TRACE_PINNED, 0, 1},
     {TRACE_WAIT, TRACE_NO_MEMORY, TRACE_BLOCKING, 1}},
    {{TRACE_KERNEL, TRACE_USE_HOST_PTR, TRACE_NEVER_MAPPED, 2},
     {TRACE_HAND_TO_DEVICE, TRACE_USE_HOST_PTR, 0, 1},
     {TRACE_HAND_TO_HOST, TRACE_USE_HOST_PTR, TRACE_BLOCKING, 3},
     {TRACE_IMPORT, TRACE_USE_HOST_PTR, TRACE_UNTOUCHED, 1},
     {TRACE_HAND_TO_HOST, TRACE_ALLOC_HOST_PTR, TRACE_BLOCKING, 1},
     {TRACE_FLUSH, TRACE_ARM_IMPORT, TRACE_SUBMITS_ONE_KERNEL, 2},
     {TRACE_COPY_TO_HOST, TRACE_ARM_IMPORT, TRACE_FORBIDDEN | TRACE_FAILED, 1},
     {TRACE_WAIT, TRACE_NO_MEMORY, TRACE_BLOCKING, 1}},
};

static record_text add_text(trace_input *input, record_counts *counts, const char *text)
{
    record_text offset = counts->text_bytes;
    counts->text_bytes += (uint32_t)strlen(text) + 1;
    PROMISE(counts->text_bytes <= sizeof input->texts);
    memcpy(input->texts + offset, text, strlen(text) + 1);
    return offset;
}

/* trace_symbols.c takes a module's symbols from its path. */
static void add_places(trace_input *input, record_counts *counts)
{
    static const char *const paths[] = {"main,src/main.c,/home",
                                        "_ZN2cv3MatE,/usr/include/libopencv", "__device_stub__Z1k"};
    for (; counts->modules < 4; counts->modules++)
        input->modules[counts->modules].path = add_text(input, counts, paths[counts->modules - 1]);
    record_origin *origins = input->origins;
    origins[1] = (record_origin){.frame_count = 2, .frames = {{7, 2, 0}, {12, 1, 2}}};
    origins[2] = (record_origin){.frame_count = 2, .frames = {{9, 3, 0}, {13, 1, 0}}};
    origins[3] = (record_origin){.script_line = 4, .script = {.through = 2}};
    origins[3].script.file = add_text(input, counts, "run.py");
    origins[4] = (record_origin){.frame_count = 1, .frames = {{14, 1, 0}}};
    origins[5] = (record_origin){.last_resort = {5, 2, 0}};
    counts->origins = 6;
}

static void add_calls(trace_input *input, record_counts *counts, const call *calls, uint8_t api)
{
    record_text function = add_text(input, counts, "clEnqueueMemcpyINTEL");
    for (uint32_t i = 0; calls[i].in_each_frame; i++) {
        const call *made = &calls[i];
        uint64_t count = FRAMES * made->in_each_frame;
        uint16_t alignment = made->memory == TRACE_USE_HOST_PTR ? 16 : 0;
        trace_kind kind = {api, made->action, made->memory, 0, made->flags,
                           0,   alignment,    alignment};
        trace_tally tally = {count,          count << 20, count * 400000,      count * 100000,
                             count * 200000, 1000 + i,    FRAMES * 5000000 + i};
        input->slots[counts->slots++] = (record_slot){{function, 1 + i % 5, kind}, tally};
        input->verdicts[i][0] = i == 4 ? ZCB_UNKNOWN : ZCB_COPIED;
        input->verdicts[i][1] = i == 1 ? ZCB_SHARED : ZCB_COPIED;
    }
    for (uint32_t i = 0; i < sizeof input->events / sizeof *input->events; i++)
        input->events[i] = (record_event){1 + i, (int32_t)(i % 2) * 7, 4096, 1000 + i, 1003};
}

size_t fuzz_seed(size_t index, uint8_t seed[FUZZ_MAX_BYTES])
{
    if (index == sizeof loops / sizeof *loops)
        return 0;
    uint8_t api = index ? TRACE_OPENCL : TRACE_CUDA;
    trace_input input = {.program = "/bin/caf\xC3\xA9",
                         .environment = "A=1\0B=2",
                         .notes = {"\0A remark.", "\1A gap."},
                         .devices = {{(char)api, (char)(ZCB_DEVICE_DISCRETE + index), 'G'}},
                         .sharing = 3,
                         .has_twin = index == 1};
    static record_file head;
    head.magic = RECORD_MAGIC;
    head.size = index ? sizeof head : RECORD_SIZE_WITH_EVENTS;
    head.event_count = index ? 0 : sizeof input.events / sizeof *input.events;
    head.pid = 7;
    head.attached[TRACE_OPENCL] = api == TRACE_OPENCL;
    head.attached[TRACE_CUDA] = api == TRACE_CUDA;
    head.counts = (record_counts){.environment_bytes = 8,
                                  .text_bytes = 1,
                                  .notes = 1 + (uint32_t)index,
                                  .devices = 2,
                                  .modules = 1,
                                  .slots = 1};
    add_places(&input, &head.counts);
    add_calls(&input, &head.counts, loops[index], api);
    memcpy(input.header, &head, sizeof input.header);
    memcpy(seed, &input, sizeof input);
    return sizeof input;
}
