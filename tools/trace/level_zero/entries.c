/* The loader's functions that we stand in front of, to learn that it has started. */
#include <dlfcn.h>

#include "agent.h"

#define LOADER "libze_loader.so.1"

/* Under a name of our own, since only newer headers declare it, and its types. */
ZE_DLLEXPORT ze_result_t init_drivers(uint32_t *count, ze_driver_handle_t *drivers,
                                      void *desc) __asm__("zeInitDrivers");
ZE_DLLEXPORT ze_result_t zelGetTracerApiProcAddrTable(ze_api_version_t version, void *table);

static void *open_holder(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static void *take_symbol(void *library, const char *name)
{
    if (!library)
        return NULL;
    void *found = dlsym(library, name);
    dlclose(library);
    return found;
}

static bool is_ours(const void *address)
{
    Dl_info theirs, ours;
    return dladdr(address, &theirs) && dladdr(&agent_queries, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

/* What the caller would have reached without us. A plug-in's loader is in that plug-in's scope
 * alone, and a tail call hides the plug-in. */
static void *find_next(const char *name, const void *caller)
{
    void *found = dlsym(RTLD_NEXT, name);
    if (!found)
        found = take_symbol(open_holder(caller), name);
    if (!found || is_ours(found))
        found = take_symbol(dlopen(LOADER, RTLD_LAZY | RTLD_NOLOAD), name);
    dlerror();
    return found;
}

/* The loader is never closed: if it were opened again, it would have lost our tracer. */
static ze_result_t attach_after(const void *next, ze_result_t result)
{
    if (result == ZE_RESULT_SUCCESS && trace_is_wanted()) {
        agent_attach(open_holder(next));
        dlerror();
    }
    return result;
}

#define NEXT(name) find_next(name, __builtin_return_address(0))

/* However the program reached it, the loader calls this export of its own as the last step of
 * setting up. So this catches dlopen with dlsym too, which is how SYCL's adapters do it. */
ze_result_t zelGetTracerApiProcAddrTable(ze_api_version_t version, void *table)
{
    __typeof__(zelGetTracerApiProcAddrTable) *next = NEXT("zelGetTracerApiProcAddrTable");
    return next ? attach_after(next, next(version, table)) : ZE_RESULT_ERROR_UNINITIALIZED;
}

/* The next two are for a loader that was linked with -Bsymbolic, whose own calls pass us by. */

ZE_DLLEXPORT ze_result_t zeInit(ze_init_flags_t flags)
{
    __typeof__(zeInit) *next = NEXT("zeInit");
    return next ? attach_after(next, next(flags)) : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t init_drivers(uint32_t *count, ze_driver_handle_t *drivers, void *desc)
{
    __typeof__(init_drivers) *next = NEXT("zeInitDrivers");
    return next ? attach_after(next, next(count, drivers, desc)) : ZE_RESULT_ERROR_UNINITIALIZED;
}
