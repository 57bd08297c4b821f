/* Boils a stack down to the frames that may be the user's own. */
#include <errno.h>
#include <pthread.h>

#include "tools/trace/record/modules.h"
#include "tools/trace/record/python.h"
#include "tools/trace/record/recorder.h"
#include "tools/trace/record/store.h"
#include "tools/trace/record/tables.h"
#include "tools/trace/record/unwinder.h"

enum {
    MOST_ADDRESSES = 128,
    /* Recursion makes endless stacks for one place, so a crowded table takes shorter ones. */
    CROWDED_ORIGINS = RECORD_ORIGINS / 2,
    CROWDED_FRAMES = 6,
};

typedef struct stack {
    void *addresses[MOST_ADDRESSES];
    size_t depth;
    bool has_script;
    python_frame script;
} stack;

static uintptr_t call_at(const stack *calls, size_t index)
{
    return (uintptr_t)calls->addresses[index] - 1;
}

static bool holds(const module_range *range, uintptr_t address)
{
    return range && address >= range->start && address < range->end;
}

/* Gives the index of the first address whose module is not known, or else the depth. */
static size_t choose_frames(const stack *calls, record_origin *origin)
{
    *origin = (record_origin){0};
    const module_range *range = NULL;
    uint16_t through = 0;
    bool has_met_tracer = false; /* a sanitizer's backtrace adds a frame before ours */
    for (size_t i = 0; i < calls->depth && origin->frame_count < RECORD_FRAMES; i++) {
        uintptr_t address = call_at(calls, i);
        if (!holds(range, address) && !(range = modules_find(address)))
            return i;
        if (calls->has_script && holds(range, python_interpreter()))
            break;
        has_met_tracer |= range->is_tracer;
        if (!has_met_tracer || range->is_tracer || !range->module)
            continue;

        record_frame frame = {(uint32_t)(address - range->bias), range->module, through};
        if (range->kind == LIBRARY_USERS_OWN) {
            origin->frames[origin->frame_count++] = frame;
        } else if (range->kind == LIBRARY_FRAMEWORK) {
            if (!through)
                origin->last_resort = frame;
            through = range->module;
        } else if (range->kind == LIBRARY_ARM_IMPORT && !origin->last_resort.module) {
            origin->last_resort = (record_frame){frame.offset, range->module, range->module};
        }
    }
    if (calls->has_script) {
        origin->script.through = through;
        origin->last_resort = (record_frame){0};
    }
    return calls->depth;
}

static trace_origin intern(record_file *file, const stack *calls, record_origin *origin)
{
    if (calls->has_script) {
        origin->script.file = tables_place_text(file, calls->script.file);
        origin->script.function = tables_place_text(file, calls->script.function);
        origin->script.first_line = calls->script.first_line;
        origin->script.instruction = calls->script.instruction;
    }
    trace_origin number = tables_find_origin(file, origin);
    if (!number && file->counts.origins >= CROWDED_ORIGINS &&
        origin->frame_count > CROWDED_FRAMES) {
        origin->frame_count = CROWDED_FRAMES;
        number = tables_find_origin(file, origin);
    }
    if (number)
        return number;
    if (calls->has_script)
        origin->script_line = python_line(&calls->script);
    return tables_add_origin(file, origin);
}

static trace_origin find_origin(void)
{
    stack calls;
    calls.depth = unwinder_list(calls.addresses, MOST_ADDRESSES, modules_forget_unloaded());
    calls.has_script = python_find_frame(&calls.script);
    for (record_file *file; (file = store_lock());) {
        record_origin origin;
        size_t unknown = choose_frames(&calls, &origin);
        if (unknown == calls.depth) {
            trace_origin number = intern(file, &calls, &origin);
            store_unlock();
            return number;
        }
        store_unlock();
        /* Code that was made at run time has no unwind tables, so what follows it is a guess. */
        if (!modules_learn(call_at(&calls, unknown)))
            calls.depth = unknown;
    }
    return TRACE_NO_ORIGIN;
}

static _Thread_local bool is_on_scratch;

/* ZCB_SCRATCH_NOTICE of zcbuf/diagnose.h. */
__attribute__((visibility("default"))) void zcbuf_tool_scratch(bool is_scratch);

void zcbuf_tool_scratch(bool is_scratch)
{
    is_on_scratch = is_scratch;
    if (is_scratch)
        trace_remark(
            "The program uses zcbuf, whose proofs and set-up on scratch memory are not counted.");
}

trace_origin trace_here(void)
{
    if (!trace_is_wanted())
        return TRACE_NO_ORIGIN;
    if (is_on_scratch)
        return TRACE_SCRATCH_ORIGIN;
    int error = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    unwinder_prepare();
    python_prepare();
    store_hold_forks();
    trace_origin origin = find_origin();
    store_allow_forks();
    pthread_setcancelstate(cancel_state, NULL);
    errno = error;
    return origin;
}
