#include "tools/intercept/routes.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>

#include "tools/intercept/calls.h"
#include "tools/intercept/chain.h"
#include "tools/intercept/drivers.h"
#include "tools/intercept/objects.h"
#include "tools/intercept/signature.h"

cl_icd_dispatch routes_onward[ROUTE_COUNT];
atomic_bool routes_open[ROUTE_COUNT];
const cl_icd_dispatch *routes_hooks;
atomic_bool routes_depend_on_caller;

#define ROW(result, ...) {NAME_TEXT(__VA_ARGS__), offsetof(cl_icd_dispatch, NAME(__VA_ARGS__))},
static const struct call {
    const char *name;
    size_t offset;
} calls[] = {OPENCL_CALLS(ROW)}, *const calls_end = calls + sizeof calls / sizeof *calls;

static _Atomic(const struct link_map *) library;
static _Atomic(const void *) stray_loader;

static void *get(const cl_icd_dispatch *table, const struct call *call)
{
    void *function;
    memcpy(&function, (const char *)table + call->offset, sizeof function);
    return function;
}

static void set(cl_icd_dispatch *table, const struct call *call, void *function)
{
    memcpy((char *)table + call->offset, &function, sizeof function);
}

void *routes_entry(const cl_icd_dispatch *table, const char *name)
{
    for (const struct call *call = calls; call < calls_end; call++)
        if (strcmp(call->name, name) == 0)
            return get(table, call);
    return NULL;
}

bool routes_lead_to(const void *address)
{
    return library && objects_holder(address) == library;
}

void *routes_linked_symbol(const char *name, const void *caller)
{
    void *found = chain_symbol_beyond(name);
    if (!found)
        found = objects_symbol_near(caller, name);
    return chain_owns(found) ? NULL : found;
}

static void report_uncovered(const void *address)
{
    const struct link_map *holder = objects_holder(address);
    chain_uncovered(holder && holder->l_name[0] ? holder->l_name : program_invocation_name);
}

/* Programs try one library after another until they find a platform. */
static bool library_is_empty(void)
{
    cl_uint count = 0;
    return entries_onward.clGetPlatformIDs(0, NULL, &count) != CL_SUCCESS || count == 0;
}

/* Decides whether we stand before the library that holds `address`, and keeps it loaded if so. */
static bool settle_on(const void *address)
{
    const struct link_map *wanted = objects_holder(address);
    const struct link_map *present = NULL;
    if (!atomic_compare_exchange_strong(&library, &present, wanted)) {
        if (present == wanted)
            return true;
        if (entries_in_call() || drivers_are_calling(present->l_ld))
            return false; /* it lies behind the one that we have */
        if (!(routes_open[LOOKED_UP] || routes_open[LAYERED]) || !library_is_empty()) {
            report_uncovered(address);
            return false;
        }
        library = wanted;
    }
    objects_open(address);
    return true;
}

static void install_hooks(const cl_icd_dispatch *onward)
{
    cl_icd_dispatch driver = {0};
    for (const struct call *call = calls; call < calls_end; call++)
        set(&driver, call, get(onward, call) ? get(&entries_onward, call) : NULL);
    routes_hooks = chain_install(&driver);
}

static void open_route(route way, const cl_icd_dispatch *onward)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    /* A constructor may get here with the dynamic linker's lock, so that must not be needed below.
     */
    chain_prepare();
    pthread_mutex_lock(&lock);
    if (memcmp(&routes_onward[way], onward, sizeof *onward) != 0)
        routes_onward[way] = *onward;
    if (!routes_hooks)
        install_hooks(onward);
    routes_open[way] = true;
    pthread_mutex_unlock(&lock);
}

bool routes_open_looked_up(const void *landmark)
{
    if (routes_open[LOOKED_UP] &&
        (void *)routes_onward[LOOKED_UP].clEnqueueNativeKernel == landmark)
        return true;
    if (!settle_on(landmark))
        return false;
    cl_icd_dispatch onward = {0};
    void *handle = objects_open(landmark);
    if (!handle)
        return false;
    for (const struct call *call = calls; call < calls_end; call++)
        set(&onward, call, objects_symbol(handle, call->name));
    dlclose(handle);
    objects_rebind(landmark);
    open_route(LOOKED_UP, &onward);
    return true;
}

/* For a caller that is in no object, or that ended in a tail call. */
static void *any_landmark(void)
{
    if (routes_open[LOOKED_UP])
        return (void *)routes_onward[LOOKED_UP].clEnqueueNativeKernel;
    loaded_object object;
    for (size_t i = 0; objects_at(i, &object); i++) {
        void *landmark = objects_symbol_near(object.segments, LANDMARK);
        if (landmark && !chain_owns(landmark))
            return landmark;
    }
    return NULL;
}

bool routes_open_linked(const void *caller)
{
    if (!chain_leads())
        return false;
    void *landmark = routes_linked_symbol(LANDMARK, caller);
    if (!landmark)
        landmark = any_landmark();
    if (!landmark)
        return false;
    static _Atomic(void *) passed_by;
    if (landmark == passed_by)
        return false;
    if (!routes_open_looked_up(landmark)) {
        objects_rebind(landmark);
        passed_by = landmark;
        routes_depend_on_caller = true;
        return false;
    }
    static _Atomic(void *) opened_for;
    if (opened_for != landmark) {
        cl_icd_dispatch onward = {0};
        for (const struct call *call = calls; call < calls_end; call++) {
            void *global = chain_symbol_beyond(call->name);
            set(&onward, call, global ? global : get(&routes_onward[LOOKED_UP], call));
        }
        open_route(LINKED, &onward);
        opened_for = landmark;
    }
    return true;
}

bool routes_open_layered(const void *loader, const cl_icd_dispatch *onward)
{
    if (!chain_leads())
        return false;
    if (objects_holder(stray_loader) == objects_holder(loader))
        stray_loader = NULL;
    if (!settle_on(loader))
        return false;
    /* The layer has one table, and the loader that got it first still uses it. */
    if (routes_open[LAYERED])
        return false;
    open_route(LAYERED, onward);
    return true;
}

void routes_note_stray_loader(const void *loader)
{
    stray_loader = loader;
}

/* Only now is it certain that the loader has no layers. */
__attribute__((destructor)) static void report_stray_loader(void)
{
    if (stray_loader)
        report_uncovered(stray_loader);
}
