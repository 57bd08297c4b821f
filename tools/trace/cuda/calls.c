#include "tools/trace/cuda/calls.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "tools/trace/cuda/activity.h"
#include "tools/trace/cuda/driver.h"
#include "tools/trace/cuda/find_cupti.h"
#include "tools/trace/cuda/forms.h"
#include "tools/trace/cuda/managed.h"
#include "tools/trace/cuda/pending.h"
#include "tools/trace/record/recorder.h"

enum {
    MAX_IDS = 2048 /* in a domain; CUDA 13 has reached 800 */
};

typedef struct function {
    char name[48]; /* as in a program's source */
    const cuda_form *form;
    bool per_thread; /* its null stream is the thread's own */
} function;

static function driver_functions[MAX_IDS];
static function runtime_functions[MAX_IDS];
static CUpti_SubscriberHandle subscriber;
static CUpti_CallbackId an_enabled_id;
static bool ignoring;

static _Thread_local struct {
    const char *runtime_function; /* that the thread is in, or NULL */
    unsigned depth;               /* of driver calls, of which the outermost counts */
    trace_call call;
    bool untouched;
} thread;

static void enter(const function *called, const CUpti_CallbackData *data)
{
    thread.call = (trace_call){
        .function = thread.runtime_function ? thread.runtime_function : called->name,
        .origin = trace_here(),
    };
    if (cuda_form_registers(called->form)) {
        cuda_facts facts;
        cuda_read_call(called->form, data->functionParams, &facts);
        thread.untouched = trace_is_untouched(facts.own_memory, facts.works[0].bytes);
    }
    if (cuda_form_copies(called->form))
        cuda_pending_begin(data->correlationId);
    thread.call.begin_ns = trace_now();
}

static trace_slot record(const cuda_facts *facts, size_t index, bool failed)
{
    const cuda_work *work = &facts->works[index];
    trace_call call = thread.call;
    if (index > 0)
        call.end_ns = call.begin_ns;
    call.kind.action = (uint8_t)work->action;
    call.kind.memory = (uint8_t)work->memory;
    if (work->action == TRACE_IMPORT)
        trace_describe_range(&call.kind, facts->own_memory, work->bytes);
    if (failed) {
        call.kind.flags = TRACE_FAILED;
        return trace_record(&call);
    }
    call.bytes = work->bytes;
    if (work->blocks)
        call.kind.flags |= TRACE_BLOCKING;
    if (work->action == TRACE_IMPORT && thread.untouched)
        call.kind.flags |= TRACE_UNTOUCHED;
    if (work->action == TRACE_WAIT)
        call.wait_ns = call.end_ns - call.begin_ns;
    if (work->action == TRACE_COPY_ON_HOST)
        call.copy_ns = call.end_ns - call.begin_ns;
    return trace_record(&call);
}

static bool is_captured(const function *called, const cuda_facts *facts)
{
    bool own_stream = !facts->stream && called->per_thread;
    return facts->is_queued && cuda_is_capturing(own_stream ? CU_STREAM_PER_THREAD : facts->stream);
}

static void leave(const function *called, const CUpti_CallbackData *data)
{
    thread.call.end_ns = trace_now();
    thread.call.kind = (trace_kind){.api = TRACE_CUDA, .device = cuda_current_device()};
    bool failed = *(const CUresult *)data->functionReturnValue != CUDA_SUCCESS;
    cuda_facts facts;
    cuda_read_call(called->form, data->functionParams, &facts);
    if (!failed && is_captured(called, &facts))
        facts = (cuda_facts){0};

    trace_slot slots[CUDA_MAX_WORKS];
    for (size_t i = 0; i < facts.work_count; i++)
        slots[i] = record(&facts, i, failed);
    if (failed)
        facts = (cuda_facts){0};

    if (cuda_form_copies(called->form))
        cuda_pending_end(data->correlationId, &thread.call, &facts, slots);
    if (facts.allocation)
        cuda_managed_add(&thread.call, *facts.allocation, facts.works[0].bytes);
    if (facts.causes_paging)
        cuda_activity_watch_paging();
    if (facts.hides_copies)
        cuda_activity_rely();
    else if (facts.work_count > 0 && facts.works[0].blocks)
        cuda_activity_after_wait();
}

static void on_driver_call(const function *called, const CUpti_CallbackData *data)
{
    if (data->callbackSite == CUPTI_API_ENTER) {
        if (thread.depth++ == 0)
            enter(called, data);
    } else if (thread.depth > 0) {
        if (thread.depth == 1)
            leave(called, data);
        thread.depth--;
    }
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *argument)
{
    (void)unused;
    if (ignoring || id >= MAX_IDS)
        return;
    int saved_errno = errno;
    const CUpti_CallbackData *data = argument;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && driver_functions[id].form)
        on_driver_call(&driver_functions[id], data);
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API && runtime_functions[id].name[0])
        thread.runtime_function =
            data->callbackSite == CUPTI_API_ENTER ? runtime_functions[id].name : NULL;
    errno = saved_errno;
}

/* The runtime's calls are watched only to lend their names to the driver calls that they make. */
static bool lends_its_name(const char *name)
{
    static const char *const starts[] = {
        "cudaMemcpy",           "cudaMalloc_",           "cudaMallocPitch",       "cudaMallocHost",
        "cudaMallocManaged",    "cudaMallocArray",       "cudaMalloc3D",          "cudaHostAlloc",
        "cudaHostRegister",     "cudaLaunchKernel",      "cudaLaunchCooperative", "cudaGraphLaunch",
        "cudaEventSynchronize", "cudaStreamSynchronize", "cudaDeviceSynchronize",
    };
    for (size_t i = 0; i < sizeof starts / sizeof starts[0]; i++) {
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    }
    return false;
}

static const char *name_of(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    const char *name = NULL;
    return cupti.cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && name ? name : "";
}

static CUptiResult enable(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name,
                          function *entry)
{
    snprintf(entry->name, sizeof entry->name, "%.*s", (int)strcspn(name, "_"), name);
    entry->per_thread = strstr(name, "_ptsz") != NULL;
    return cupti.cuptiEnableCallback(1, subscriber, domain, id);
}

/* By the names that this CUPTI gives, since it may be older or newer than the headers. */
static CUptiResult enable_all(void)
{
    for (CUpti_CallbackId id = 1; id < MAX_IDS; id++) {
        const char *name = name_of(CUPTI_CB_DOMAIN_RUNTIME_API, id);
        /* What <<< >>> calls has underscores in front. */
        name += strspn(name, "_");
        if (lends_its_name(name))
            enable(CUPTI_CB_DOMAIN_RUNTIME_API, id, name, &runtime_functions[id]);

        name = name_of(CUPTI_CB_DOMAIN_DRIVER_API, id);
        const cuda_form *form = cuda_form_named(name);
        if (!form)
            continue;
        driver_functions[id].form = form;
        CUptiResult result = enable(CUPTI_CB_DOMAIN_DRIVER_API, id, name, &driver_functions[id]);
        if (result != CUPTI_SUCCESS)
            return result;
        an_enabled_id = id;
    }
    return an_enabled_id ? CUPTI_SUCCESS : CUPTI_ERROR_NOT_COMPATIBLE;
}

bool cuda_calls_start(void)
{
    CUptiResult result = cupti.cuptiSubscribe(&subscriber, on_callback, NULL);
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED ||
        result == CUPTI_ERROR_MAX_LIMIT_REACHED) {
        trace_gap("CUDA is not traced: CUPTI serves one tool, and another has it. Run without "
                  "Nsight, cuda-gdb, compute-sanitizer or the framework's profiler.");
        return false;
    }
    if (result == CUPTI_SUCCESS)
        result = enable_all();
    if (result != CUPTI_SUCCESS)
        trace_gap("CUDA is not traced: CUPTI gave %s. Set ZCBUF_CUPTI to the path of a libcupti "
                  "that suits this driver and GPU.",
                  cupti_result_name(result));
    return result == CUPTI_SUCCESS;
}

bool cuda_calls_are_seen(void)
{
    uint32_t enabled = 0;
    CUptiResult result = cupti.cuptiGetCallbackState(&enabled, subscriber,
                                                     CUPTI_CB_DOMAIN_DRIVER_API, an_enabled_id);
    if (result == CUPTI_SUCCESS && enabled)
        return true;
    trace_gap("CUDA was traced for part of the run only: CUPTI was shut down, as a profiler does "
              "when it ends. Run without the profiler.");
    return false;
}

bool cuda_is_in_call(void)
{
    return thread.depth > 0;
}

void cuda_calls_ignore(void)
{
    ignoring = true;
}
