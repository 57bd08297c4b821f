#include "rig.h"

#include "gate.h"
#include "harness.h"
#include "model.h"
#include "pattern.h"
#include "threads.h"
#include "witness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern const kernel_source test_kernels;

test_rig rig;

typedef struct deferred {
    void (*undo)(void *);
    void *thing;
} deferred;

static deferred undo_stack[2048];
static size_t undo_count;

void defer(void (*undo)(void *), void *thing)
{
    CHECK(undo_count < COUNT(undo_stack));
    undo_stack[undo_count++] = (deferred){undo, thing};
}

void keep(const void *thing)
{
    for (size_t i = undo_count; i-- > 0;) {
        if (undo_stack[i].thing == thing) {
            memmove(&undo_stack[i], &undo_stack[i + 1], (--undo_count - i) * sizeof *undo_stack);
            return;
        }
    }
}

static const native_api *native_api_named(const char *api)
{
#ifdef ZCB_HAVE_CUDA
    if (strcmp(api, "cuda") == 0)
        return &native_cuda;
#endif
#ifdef ZCB_HAVE_OPENCL
    if (strcmp(api, "opencl") == 0)
        return &native_opencl;
#endif
#ifdef ZCB_HAVE_VULKAN
    if (strcmp(api, "vulkan") == 0)
        return &native_vulkan;
#endif
#ifdef ZCB_HAVE_LEVEL_ZERO
    if (strcmp(api, "level_zero") == 0)
        return &native_level_zero;
#endif
    FAIL("the tests cannot drive a device of %s", api);
}

void rig_open(void)
{
    rig.info = (zcb_device_info)ZCB_INIT(zcb_device_info);
    OK(zcb_open(NULL, NULL, &rig.device));
    OK(zcb_device_get_info(rig.device, &rig.info));
    rig.native = native_api_named(rig.info.api);
    if (rig.native->open)
        rig.native->open();
    rig.context = rig.native->context_of(rig.device);
    rig.runner = runner_open(rig.device, &test_kernels);
    if (!rig.runner)
        FAIL("cannot build the kernels: %s", runner_error());
    rig.queue = rig.native->queue_create(rig.context);
    rig.other_queue = rig.native->queue_create(rig.context);
    witness_open(rig.queue);
    witness_open(rig.other_queue);
    model_load_kernels();
}

void rig_close(void)
{
    if (!rig.device)
        return;
    witness_close(rig.other_queue);
    witness_close(rig.queue);
    rig.native->queue_destroy(rig.other_queue);
    rig.native->queue_destroy(rig.queue);
    runner_close(rig.runner);
    if (rig.native->close)
        rig.native->close();
    zcb_close(rig.device);
    rig = (test_rig){0};
}

void rig_tidy(void)
{
    gate_open();
    witness_check();
    while (undo_count) {
        deferred last = undo_stack[--undo_count];
        last.undo(last.thing);
    }
    if (!rig.device)
        return;
    OK(zcb_collect(rig.device, ZCB_FOREVER));
    OK(zcb_trim(rig.device, 0));
    zcb_counters left = counters_of(rig.device);
    CHECK(left.live_buffers == 0 && left.retiring_buffers == 0);
    CHECK(left.requested_bytes == 0 && left.idle_bytes == 0 && left.reserved_bytes == 0);
    if (rig.native->take_violations())
        FAIL("the stand-in driver saw a rule broken, and has printed which");
}

static void restore_variable(void *saved);

bool rig_abandon(void)
{
    if (!rig.device || threads_running())
        return false;
    gate_open();
    if (!runner_finish(rig.runner, rig.queue) || !runner_finish(rig.runner, rig.other_queue))
        return false;
    /* Memory stays mapped, since the driver may still know its address. */
    while (undo_count--)
        if (undo_stack[undo_count].undo == restore_variable)
            restore_variable(undo_stack[undo_count].thing);
    undo_count = 0;
    rig.native->take_violations();
    model_forget_all();
    witness_forget_all();
    rig = (test_rig){0};
    return true;
}

void close_device(void *device)
{
    keep(device);
    zcb_close(device);
}

zcb_device *device_on(void *context, const zcb_options *options)
{
    zcb_device *device = NULL;
    OK(rig.native->adopt(context, options, &device));
    defer(close_device, device);
    return device;
}

zcb_device *another_device(const zcb_options *options)
{
    return device_on(rig.context, options);
}

void *foreign_context(void)
{
    void *context = rig.native->context_create();
    defer(rig.native->context_destroy, context);
    return context;
}

void *foreign_queue(void *context)
{
    void *queue = rig.native->queue_create(context);
    defer(rig.native->queue_destroy, queue);
    return queue;
}

bool is_same_queue(const void *a, const void *b)
{
    const native_api *api = rig.native;
    return api->queue_behind ? api->queue_behind(a) == api->queue_behind(b) : a == b;
}

bool can_end_at_event(const void *queue)
{
    return queue == rig.queue || queue == rig.other_queue || strcmp(rig.info.api, "vulkan") != 0;
}

zcb_counters counters_of(zcb_device *device)
{
    zcb_counters counters = ZCB_INIT(zcb_counters);
    OK(zcb_device_get_counters(device, &counters));
    return counters;
}

size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

typedef struct mapping {
    uint8_t *start;
    size_t size;
} mapping;

static void unmap(void *thing)
{
    mapping *mapped = thing;
    CHECK(munmap(mapped->start, mapped->size) == 0);
    free(mapped);
}

uint8_t *pages(size_t size)
{
    size_t page = page_size();
    size = (size + page - 1) / page * page;
    mapping *mapped = malloc(sizeof *mapped);
    CHECK(mapped);
    mapped->size = size + 2 * page;
    mapped->start = mmap(NULL, mapped->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mapped->start != MAP_FAILED);
    defer(unmap, mapped);
    uint8_t *data = mapped->start + page;
    CHECK(mprotect(data, size, PROT_READ | PROT_WRITE) == 0);
    pattern_fill(data, size);
    return data;
}

typedef struct variable {
    const char *name;
    char *value;
} variable;

static void restore_variable(void *saved)
{
    variable *old = saved;
    if (old->value)
        setenv(old->name, old->value, 1);
    else
        unsetenv(old->name);
    free(old->value);
    free(old);
}

void set_variable(const char *name, const char *value)
{
    variable *old = malloc(sizeof *old);
    CHECK(old);
    const char *before = getenv(name);
    *old = (variable){name, before ? strdup(before) : NULL};
    defer(restore_variable, old);
    CHECK(setenv(name, value, 1) == 0);
}
