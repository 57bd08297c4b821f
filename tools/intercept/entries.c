/* For each call: one entry per route, and the function that takes it from the hooks to the driver.
 */
#include <stddef.h>
#include <string.h>

#include "tools/intercept/calls.h"
#include "tools/intercept/chain.h"
#include "tools/intercept/objects.h"
#include "tools/intercept/routes.h"
#include "tools/intercept/signature.h"

typedef void (*any_function)(void);

/* The call that this thread is in. */
typedef struct passage {
    unsigned slot; /* its offset in the table */
    route way;
} passage;

static _Thread_local passage current __attribute__((tls_model("initial-exec")));

#define SLOT(...) offsetof(cl_icd_dispatch, NAME(__VA_ARGS__))

bool entries_in_call(void)
{
    return current.way != NO_ROUTE;
}

static void restore(const passage *outer)
{
    current = *outer;
}

static any_function at(const cl_icd_dispatch *table, unsigned slot)
{
    any_function function;
    memcpy(&function, (const char *)table + slot, sizeof function);
    return function;
}

/* A call that we sent on comes back through the layer, or through a wrapper that looked it up. A
 * callback's call does not: it comes by the program's own route. */
static bool seen_already(route way, unsigned slot)
{
    if (current.way == NO_ROUTE || current.way >= way)
        return false;
    return way == LAYERED || (current.slot == slot && at(&routes_onward[LINKED], slot) !=
                                                          at(&routes_onward[LOOKED_UP], slot));
}

static any_function arrive(route way, unsigned slot)
{
    if (seen_already(way, slot))
        return at(&routes_onward[way], slot);
    current = (passage){slot, way};
    any_function hook = at(routes_hooks, slot);
    return hook ? hook : at(&routes_onward[way], slot);
}

/* A plug-in starts by asking for platforms, so that is where another library shows. */
static any_function arrive_linked(unsigned slot, const char *name, const void *caller)
{
    if (routes_open[LINKED] && !routes_depend_on_caller && slot != SLOT(clGetPlatformIDs))
        return arrive(LINKED, slot);
    if (!routes_open_linked(caller))
        return (any_function)routes_linked_symbol(name, caller);
    /* A driver's constructor can call before its references are rebound. */
    return routes_lead_to(caller) ? at(&routes_onward[LOOKED_UP], slot) : arrive(LINKED, slot);
}

/* The program's call goes on by the route that it came by; the hooks' own calls by the plainest. */
static any_function depart(unsigned slot)
{
    if (current.way == NO_ROUTE || current.slot != slot)
        current = (passage){slot, routes_open[LOOKED_UP] ? LOOKED_UP : LAYERED};
    return at(&routes_onward[current.way], slot);
}

static cl_int refuse(unsigned slot, void *last_argument, cl_int *error)
{
    if (error)
        *error = CL_INVALID_OPERATION;
    if (slot != SLOT(clGetPlatformIDs))
        return CL_INVALID_OPERATION;
    if (last_argument)
        *(cl_uint *)last_argument = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
}

// NOLINTBEGIN(bugprone-macro-parentheses): types cannot be put in parentheses
#define IF_TYPE(type, value) _Generic(value, type : value, default : NULL)
#define DEFINE(result, function, find, ...)                                                        \
    result function(PARAMETERS(__VA_ARGS__))                                                       \
    {                                                                                              \
        __attribute__((cleanup(restore), unused)) const passage outer = current;                   \
        any_function target = find;                                                                \
        if (target)                                                                                \
            return ((result(*)(PARAMETERS(__VA_ARGS__)))target)(ARGUMENTS(__VA_ARGS__));           \
        cl_int code = refuse(SLOT(__VA_ARGS__), IF_TYPE(cl_uint *, LAST_ARGUMENT(__VA_ARGS__)),    \
                             IF_TYPE(cl_int *, LAST_ARGUMENT(__VA_ARGS__)));                       \
        return (result) _Generic((result *)NULL, cl_int * : code, default : ((void)code, NULL));   \
    }

#define DEFINE_ALL(result, ...)                                                                    \
    EXPORTED result NAME(__VA_ARGS__)(PARAMETERS(__VA_ARGS__));                                    \
    DEFINE(result, NAME(__VA_ARGS__),                                                              \
           arrive_linked(SLOT(__VA_ARGS__), NAME_TEXT(__VA_ARGS__), __builtin_return_address(0)),  \
           __VA_ARGS__)                                                                            \
    static DEFINE(                                                                                 \
        result, PREFIXED(looked_up_, __VA_ARGS__), arrive(LOOKED_UP, SLOT(__VA_ARGS__)),           \
        __VA_ARGS__) static DEFINE(result, PREFIXED(layered_, __VA_ARGS__),                        \
                                   arrive(LAYERED, SLOT(__VA_ARGS__)),                             \
                                   __VA_ARGS__) static DEFINE(result,                              \
                                                              PREFIXED(onward_, __VA_ARGS__),      \
                                                              depart(SLOT(__VA_ARGS__)),           \
                                                              __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name,readability-redundant-declaration)
OPENCL_CALLS(DEFINE_ALL)

#define LOOKED_UP_ROW(result, ...) .NAME(__VA_ARGS__) = PREFIXED(looked_up_, __VA_ARGS__),
#define LAYERED_ROW(result, ...) .NAME(__VA_ARGS__) = PREFIXED(layered_, __VA_ARGS__),
#define ONWARD_ROW(result, ...) .NAME(__VA_ARGS__) = PREFIXED(onward_, __VA_ARGS__),
const cl_icd_dispatch entries_looked_up = {OPENCL_CALLS(LOOKED_UP_ROW)};
const cl_icd_dispatch entries_layered = {OPENCL_CALLS(LAYERED_ROW)};
const cl_icd_dispatch entries_onward = {OPENCL_CALLS(ONWARD_ROW)};

/* The one vendor's function that programs link, since Mali's library exports it. */
EXPORTED cl_mem clImportMemoryARM(cl_context context, cl_mem_flags flags,
                                  const cl_import_properties_arm *properties, void *memory,
                                  size_t size, cl_int *errcode_ret)
{
    const void *caller = __builtin_return_address(0);
    void *found = routes_linked_symbol(__func__, caller);
    if (routes_open_linked(caller)) {
        const void *landmark = (const void *)routes_onward[LOOKED_UP].clEnqueueNativeKernel;
        found = chain_extension(__func__, found ? found : objects_symbol_near(landmark, __func__));
    }
    if (found)
        return ((__typeof__(&clImportMemoryARM))found)(context, flags, properties, memory, size,
                                                       errcode_ret);
    if (errcode_ret)
        *errcode_ret = CL_INVALID_OPERATION;
    return NULL;
}
