/* Joins the loader's tracing layer as the program initialises the loader. */
#include <dlfcn.h>
#include <level_zero/layers/zel_tracing_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent.h"

typedef ze_result_t register_function(zel_tracer_handle_t tracer, zel_tracer_reg_t when,
                                      agent_callback *callback);

struct agent_queries agent_queries;

#define LOOK_UP(loader, function) ((__typeof__(function) *)dlsym(loader, #function))

/* A function that this loader does not have needs no hook. */
static void add_hook(void *loader, zel_tracer_handle_t tracer, const agent_hook *hook)
{
    if (!dlsym(loader, hook->function))
        return;
    char name[128];
    snprintf(name, sizeof name, "zelTracer%sRegisterCallback", hook->function + strlen("ze"));
    register_function *add = (register_function *)dlsym(loader, name);
    if (!add || add(tracer, ZEL_REGISTER_PROLOGUE, hook->before) != ZE_RESULT_SUCCESS ||
        add(tracer, ZEL_REGISTER_EPILOGUE, hook->after) != ZE_RESULT_SUCCESS)
        trace_gap("Level Zero's tracing layer cannot trace %s. Install a newer loader, with its "
                  "own layer.",
                  hook->function);
}

static bool start_tracer(void *loader)
{
    static const agent_hook *const tables[] = {
        agent_copy_hooks, agent_extension_hooks, agent_image_hooks, agent_kernel_hooks,
        agent_list_hooks, agent_memory_hooks,    agent_queue_hooks, NULL};
    __typeof__(zelTracerCreate) *create = LOOK_UP(loader, zelTracerCreate);
    __typeof__(zelTracerSetEnabled) *enable = LOOK_UP(loader, zelTracerSetEnabled);
    agent_queries.device_properties = LOOK_UP(loader, zeDeviceGetProperties);
    agent_queries.memory_properties = LOOK_UP(loader, zeMemGetAllocProperties);
    if (!create || !enable || !agent_queries.device_properties || !agent_queries.memory_properties)
        return false;

    /* The layer insists on data for the callbacks. */
    zel_tracer_desc_t desc = {.stype = ZEL_STRUCTURE_TYPE_TRACER_EXP_DESC,
                              .pUserData = &agent_queries};
    zel_tracer_handle_t tracer;
    if (create(&desc, &tracer) != ZE_RESULT_SUCCESS)
        return false;
    for (size_t i = 0; tables[i]; i++)
        for (const agent_hook *hook = tables[i]; hook->function; hook++)
            add_hook(loader, tracer, hook);
    return enable(tracer, true) == ZE_RESULT_SUCCESS;
}

/* Without the variable, a newer loader accepts a tracer but calls it only while the program has
 * switched the layer on. With it, the program cannot switch the layer off. */
static bool layer_is_always_on(void)
{
    const char *value = getenv("ZE_ENABLE_TRACING_LAYER");
    return value && !strcmp(value, "1");
}

void agent_attach(void *loader)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static bool has_tried;
    pthread_mutex_lock(&mutex);
    if (!has_tried) {
        has_tried = true;
        if (!layer_is_always_on())
            trace_gap("The program runs without ZE_ENABLE_TRACING_LAYER=1, so its Level Zero calls "
                      "are not counted. Let it keep that variable.");
        else if (loader && start_tracer(loader))
            trace_attach(TRACE_LEVEL_ZERO);
        else
            trace_gap("Level Zero's tracing layer did not start, so no calls are counted. Install "
                      "libze_tracing_layer.so.1 beside the loader.");
    }
    pthread_mutex_unlock(&mutex);
}
